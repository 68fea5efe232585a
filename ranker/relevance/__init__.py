"""The paper's graph of sd-nodes and bk-nodes, and the propagation over it."""
