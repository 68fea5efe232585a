"""The page, in headless Chromium. It is a package so that the browser, with its event loop, ends with these tests."""
