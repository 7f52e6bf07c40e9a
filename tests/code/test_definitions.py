import pytest
from hypothesis import given
from hypothesis import strategies as st

from helix.code.definitions import definitions

SOURCES = {
    "a.py": (
        'MAX_RETRIES = 3\nclass Cart(Base):\n    """A\n    class of things.\n\n'
        '    def quoted():\n"""\n'
        "    async def add_item(self):\n        total = compute(1)\n",
        "MAX_RETRIES Cart add_item",
    ),
    "a.ts": (
        "export default async function loadCart(id) {\n  const local = 1;\n  if (local) {}\n"
        "  describe('x', () => {});\n}\nexport const useCart = () => 1;\n"
        "export interface Props {}\n"
        "export class Basket<T> extends Box {\n  private async refill(\n    a: number,\n"
        "  ): Promise<T> {}\n  @Input\n  onClick = () => {};\n  empty() {}\n}\n"
        "export type Money = number;\nexport const enum Size {}\n",
        "loadCart useCart Props Basket refill onClick empty Money Size",
    ),
    "a.jsx": ("function CartRow() {\n  return <li>{total}</li>;\n}\n", "CartRow"),
    "a.vue": (
        "<template>\n  <p>class Fake {}</p>\n</template>\n"
        "<script>\nfunction addLine() {}\n</script>\n",
        "addLine",
    ),
    "a.rs": (
        "pub(crate) struct Ledger<T> {}\nimpl Ledger {\n    pub const fn balance(&self) {\n"
        '        let x = 1;\n}}\npub unsafe extern "C" fn on_tick() {}\nconst LIMIT: u8 = 1;\n'
        "macro_rules! bail {}\npub trait Store {}\nstatic mut COUNT: u8 = 0;\n",
        "Ledger balance on_tick LIMIT bail Store COUNT",
    ),
    "a.go": (
        "type Server struct {\n\tport int\n}\nfunc (s *Server) Listen() error {\n"
        "\tvar local int\n}\n"
        "const (\n\tMaxConns = 1\n\tMinConns\n)\nfunc Map[T any](x T) {}\n",
        "Server Listen MaxConns MinConns Map",
    ),
    "a.c": (
        "#include <x.h>\n#define BUF_SIZE 8\nstruct ring {};\nstatic struct ring *ring_new(int n)\n"
        "{\n  if(n) {}\n  struct ring local;\n  free(p);\n  return make(n);\n}\n"
        "void\nring_free(void)\n{}\n"
        "struct ring *ring_copy(void);\ntypedef unsigned ring_id;\n/* not_code(x) */\n",
        "BUF_SIZE ring ring_new ring_free ring_copy ring_id",
    ),
    "a.cpp": (
        "namespace shop {\nenum class Colour {};\nclass Till : public Box {\n"
        "  int openDrawer() const {}\n};\nstd::vector<int> Till::countCoins(int a) {\n"
        "  Foo local(1);\n}}\n",
        "shop Colour Till openDrawer countCoins",
    ),
    "a.h": (
        "class API_EXPORT RateLimiter : public Base {\n public:\n  bool tryTake();\n};\n"
        "class URL final {\n  struct Part { int a; };\n};\n",
        "RateLimiter tryTake URL Part",
    ),
    "A.java": (
        "public final class Order {\n  private static final int MAX_LINES = 3;\n  @Override\n"
        "  public List<Line> openLines(int a) {\n    return build(a);\n    Line x = make();\n"
        "    log.info(a);\n  }\n  void cancelAll() {}\n  record Line(int a) {}\n}\n",
        "Order MAX_LINES openLines cancelAll Line",
    ),
    "A.cs": (
        "class Till {\n  const int MAX = 1;\n  void Open() { var a = 1; }\n}\n",
        "Till MAX Open",
    ),
    "a.swift": (
        "@MainActor public final class Player {\n  class func sharedPlayer() {}\n"
        "  @available(iOS 15, *) mutating func skip(by n: Int) {\n    let local = 1\n  }\n}\n"
        "protocol Playable {}\n",
        "Player sharedPlayer skip Playable",
    ),
    "a.kt": (
        "const val MAX = 1\nobject Till {\n  fun open() {\n    val local = 1\n  }\n}\n",
        "MAX Till open",
    ),
    "a.rb": (
        "module Shop\n  LIMIT = 1\n  def self.open_till\n  end\nend\n",
        "Shop LIMIT open_till",
    ),
    "a.php": ("<?php\nfinal class Till {\n  public function open() {}\n}\n", "Till open"),
    "a.sh": (
        "RETRY_LIMIT=3\nbuild_all() {\n  echo $(date)\n}\nfunction clean_up {\n  :\n}\n"
        "run-tests () {\n  :\n}\n",
        "RETRY_LIMIT build_all clean_up run-tests",
    ),
    "deploy": ("#!/bin/sh\nroll_back() {\n  :\n}\n", "roll_back"),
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
