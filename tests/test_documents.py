"""Documents as people save them."""

import gzip

import pytest

from kbox_lite.documents import read_documents


@pytest.mark.parametrize(
    ("html", "paragraphs"),
    [
        ("<p>One<nav><a>Menu</a><p>Two</p></body>", ["One", "Menu", "Two"]),
        ("<nav><p>One</p><NAV><p>Menu</NAV ><p>Two", ["One", "Two"]),
        ("<div><footer>One</div><p>Two<footer><nav>Menu</nav><p>Small print</footer>", ["One", "Two"]),
        ("<p>One<svg><path><p>Two", ["One", "Two"]),
        ("<p>One</nav> and<br>t<b>w</b>o<!-- </nav> -->", ["One and two"]),
        ("<head><title/><script src='a'/><noscript>Enable it</noscript></head><p>One", ["One"]),
        ("<script>'</nav><p>x'</script><template><p>x</template><pre>x</pre>Caf&eacute; &amp co", ["Café & co"]),
        ("<table><tr><td>One<td>Two</table><ul><li>Three<li>Four</ul>Five", ["One", "Two", "Three", "Four", "Five"]),
        ("<div>" * 3000 + "One", ["One"]),
        ("<frameset></frameset>", [""]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_html_is_read_as_a_browser_reads_it(write, html, paragraphs):
    (document,) = read_documents([write("a.html", html)])
    assert document.text.split("\n\n") == paragraphs


def test_a_title_keeps_the_dots_of_its_file_name(box, write):
    write("poets/W. B. Yeats.txt", "He wrote plays.")
    write("poets/W._H._Auden.MD.GZ", gzip.compress(b"He wrote poems."))
    folder = write("poets/Sammy Davis Jr..html", "<p>He sang.").parent
    box.install("mine", folder)
    assert {passage.title for passage in box.open().all_passages()} == {"W. B. Yeats", "W. H. Auden", "Sammy Davis Jr."}
