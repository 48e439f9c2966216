"""The joiner refuses what it cannot join, and never passes it on broken."""

import pytest

from accviz._render import bundle


def join(monkeypatch, **sources):
    monkeypatch.setattr(bundle, "read", lambda name: sources[name.removesuffix(".js")])
    return bundle._program.__wrapped__("main.js")


def test_a_module_comes_once_and_before_those_that_import_it(monkeypatch):
    program = join(
        monkeypatch,
        main='import { a } from "./a.js";\nimport { b } from "./b.js";\n',
        a='import {\n  b,\n} from "./b.js";\n/** Why. */\nexport const a = b + "first";\n',
        b='// Why.\nexport const b = "second";\n',
    )
    assert program.count('"second"') == 1
    assert program.index('"second"') < program.index('"first"')
    assert "Why" not in program


def test_two_exports_of_one_name_are_refused(monkeypatch):
    with pytest.raises(ValueError, match=r"a\.js and main\.js both export b"):
        join(
            monkeypatch,
            main='import { a } from "./a.js";\nexport const b = a;\n',
            a="export const a = 1;\nexport const b = 2;\n",
        )


@pytest.mark.parametrize(
    ("source", "joined"),
    [
        ('const a = { b: [1, 2], c: "x : y, z" };', 'let a={b:[1,2],c:"x : y, z"};'),
        ("const a = b - -c + +d - e++ + f;", "let a=b- -c+ +d-e++ +f;"),
        ("const a = `${b ? `x , y` : c} : z`;", "let a=`${b ? `x , y` : c} : z`;"),
        ("const a = b / c, d = /: [/ ,]\\/ ,/.test(e);", "let a=b / c,d=/: [/ ,]\\/ ,/.test(e);"),
        ("f('it\\'s, a = b', /=, a/, /[\\]/], a/);", "f('it\\'s, a = b',/=, a/,/[\\]/], a/);"),
        ('if (a) return [\n  !b,\n  ",]",\n];', 'if(a)return[!b,",]"];'),
        ('f(() => {\n  g(";}");\n});', 'f(()=>{g(";}")});'),
        ('const a = (b) => "const (c) => " + b.const;', 'let a=b=>"const (c) => "+b.const;'),
        ("f(a, // why,\n  b);", "f(a,// why,\nb);"),
    ],
)
def test_white_space_goes_only_where_it_means_nothing(monkeypatch, source, joined):
    assert joined in join(monkeypatch, main=source + "\n")


@pytest.mark.parametrize(
    "source",
    [
        'import * as all from "./a.js";',
        'import { x } from "left-pad";',
        "export default 1;",
        "const less = a < !--b;",
        "export class Page {}",
        "const text = `two\nlines`;",
        'const tag = "</SCRIPT>";',
        'import { start } from "./main.js";',
    ],
)
def test_a_module_outside_the_dialect_is_refused(monkeypatch, source):
    with pytest.raises(ValueError, match=r"main\.js"):
        join(monkeypatch, main=source + "\n")
