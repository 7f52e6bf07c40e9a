import pytest
from hypothesis import given
from hypothesis import strategies as st

from helix.code.symbols import definitions

SOURCES = {
    "a.py": (
        'MAX_RETRIES = 3\nclass Cart(Base):\n    """A\n    class of things."""\n'
        "    async def add_item(self):\n        total = compute(1)\n",
        "MAX_RETRIES Cart add_item",
    ),
    "a.ts": (
        "export default async function loadCart(id) {\n  const local = 1;\n  if (local) {\n"
        "  describe('x', () => {\n}\nexport const useCart = () => 1;\nexport interface Props {\n"
        "export class Basket<T> extends Box {\n  private async refill(a: number): Promise<T> {\n"
        "  @Input\n  onClick = () => {\n  empty() {\n"
        "export type Money = number;\nexport const enum Size {\n",
        "loadCart useCart Props Basket refill onClick empty Money Size",
    ),
    "a.rs": (
        "pub(crate) struct Ledger<T> {\nimpl Ledger {\n    pub const fn balance(&self) {\n"
        '        let x = 1;\npub unsafe extern "C" fn on_tick() {\nconst LIMIT: u8 = 1;\n'
        "macro_rules! bail {\npub trait Store {\nstatic mut COUNT: u8 = 0;\n",
        "Ledger balance on_tick LIMIT bail Store COUNT",
    ),
    "a.go": (
        "type Server struct {\n\tport int\n}\nfunc (s *Server) Listen() error {\n\tvar local int\n"
        "const (\n\tMaxConns = 1\n\tMinConns\n)\nfunc Map[T any](x T) {\n",
        "Server Listen MaxConns MinConns Map",
    ),
    "a.c": (
        "#include <x.h>\n#define BUF_SIZE 8\nstruct ring {\nstatic struct ring *ring_new(int n)\n"
        "{\n  if(n) {\n  struct ring local;\n  free(p);\n  return make(n,\nvoid\nring_free(void)\n"
        "struct ring *ring_copy(void);\ntypedef unsigned ring_id;\n/* not_code(x) */\n",
        "BUF_SIZE ring ring_new ring_free ring_copy ring_id",
    ),
    "a.cpp": (
        "namespace shop {\nenum class Colour {\nclass Till : public Box {\n"
        "  int openDrawer() const {\nstd::vector<int> Till::countCoins(int a) {\n  Foo local(1);\n",
        "shop Colour Till openDrawer countCoins",
    ),
    "A.java": (
        "public final class Order {\n  private static final int MAX_LINES = 3;\n  @Override\n"
        "  public List<Line> openLines(int a) {\n    return build(a);\n    Line x = make();\n"
        "    log.info(a);\n  void cancelAll() {\n  record Line(int a) {}\n",
        "Order MAX_LINES openLines cancelAll Line",
    ),
    "a.swift": (
        "@MainActor public final class Player {\n  class func sharedPlayer() {\n"
        "  mutating func skip(by n: Int) {\n    let local = 1\nprotocol Playable {\n",
        "Player sharedPlayer skip Playable",
    ),
    "a.sh": (
        "RETRY_LIMIT=3\nbuild_all() {\n  echo $(date)\nfunction clean_up {\nrun-tests () {\n",
        "RETRY_LIMIT build_all clean_up run-tests",
    ),
    "deploy": ("#!/bin/sh\nroll_back() {\n", "roll_back"),
    "notes.md": ("def not_code():\n", ""),
}


@pytest.mark.parametrize("path", SOURCES)
def test_definitions_are_found_and_calls_and_locals_are_not(path):
    text, names = SOURCES[path]
    assert [name for name, _ in definitions(path, text)] == names.split()


def test_lines_count_from_one_whatever_ends_them():
    assert definitions("a.py", "\r\n\r\ndef größe():\r\n") == [("größe", 3)]


PIECES = "const ( ) { } ; = => * typedef struct func class @ x # :: < final static".split()  # noqa: SIM905


@given(st.sampled_from(list(SOURCES)), st.lists(st.sampled_from([*PIECES, " ", " ", "\n", "\t"])))
def test_any_text_gives_names_that_are_on_their_lines(path, pieces):
    text = "const (\n" + "".join(pieces)
    assert all(name in text.split("\n")[line - 1] for name, line in definitions(path, text))
