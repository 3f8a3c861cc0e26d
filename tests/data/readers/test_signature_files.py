import pytest

from harness.data.readers.signatures import ListedGenes, read_signature
from harness.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "gene\tweight\nESR1\t-0.5\nMKI67\t2\n",
        "ESR1,-0.5\r\nMKI67,2\r\n",
        "ESR1 -0.5\nMKI67 2\n",
        "Gene;Coefficient\nESR1;-0,5\nMKI67;2\n",
        "# Table 2\nSymbol\tEntrez\tCox coefficient\tp\nESR1\t2099\t\N{MINUS SIGN}0.5\t0.01\nMKI67\t4288\t2\t0.2\n",
        '"","s1"\n"(Intercept)",3\n"ESR1",-0.5\n"GAPDH",0\n"MKI67",2\n',
        '"","gene","beta"\n"1","ESR1",-0.5\n"2","MKI67",2\n',
        '"x"\n"ESR1" -0.5\n"MKI67" 2\n',
        ",0\nESR1,-0.5\nMKI67,2\n",
        "\ufeffweight,gene\n-0.5,ESR1\n2,MKI67\n",
    ],
)
def test_weights_are_read_as_papers_and_programs_write_them(write, text):
    assert read_signature(write("signature.txt", text)) == ListedGenes(("ESR1", "MKI67"), (-0.5, 2))


@pytest.mark.parametrize(
    ("text", "other_numbers"),
    [
        ("ESR1\nMKI67\n", ()),
        ("ESR1, MKI67", ()),
        ("ESR1\t2099\nMKI67\t4288\n", ()),
        ('"","x"\n"1","ESR1"\n"2","MKI67"\n', ()),
        ("gene,Molecular weight\nESR1,66.2\nMKI67,358.7\n", ("Molecular weight",)),
        ("gene\tlogFC\nESR1\t-0.5\nMKI67\t2\n", ("logFC",)),
    ],
)
def test_a_list_has_no_weights_whatever_else_it_holds(write, text, other_numbers):
    assert read_signature(write("signature.txt", text)) == ListedGenes(("ESR1", "MKI67"), (), other_numbers)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gene,weight\nESR1,-0.5\nMKI67,\n", "the weight of MKI67 is ''"),
        ("ESR1,-0.5\nMKI67,2*\nAURKA,1\n", "the weight of MKI67 is '2\\*'"),
        ("gene,weight\nESR1,-0.5\nESR1,2\n", "more than one weight for 'ESR1'"),
        ("gene,coef_a,coef_b\nESR1,1,2\n", "several columns of weights"),
        ("gene,weight\nESR1,0\n", "no gene a weight"),
        ("", "names no gene|empty"),
    ],
)
def test_doubtful_weights_are_refused(write, text, words):
    with pytest.raises(InputError, match=words):
        read_signature(write("signature.txt", text))
