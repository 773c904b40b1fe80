import gzip

import pandas as pd
import pytest

from surgepic.errors import InputError
from surgepic.genome.chromosomes import chromosome_names
from surgepic.genome.genes import AMBIGUOUS, UNMATCHED, match_genes
from surgepic.io.expression import read_expression
from surgepic.io.genes import read_gene_lengths, read_genes
from tests.support.needs import shared


@pytest.mark.parametrize(("source", "version"), [("gencode", ".5"), ("ensembl", "")])
def test_gtf(source, version):
    genes = read_genes(shared(f"data/annotation/{source}_human.gtf.gz")).set_index("symbol")
    columns = ["gene_id", "chrom", "start", "end", "strand", "tss"]
    assert list(genes.loc["DDX11L1", columns]) == [
        f"ENSG00000223972{version}",
        "1",
        11869,
        14409,
        "+",
        11869,
    ]
    assert list(genes.loc["WASH7P", ["strand", "tss"]]) == ["-", 29570]


def test_a_gtf_of_exons_alone_gives_the_same_genes_and_lengths_count_each_base_once(tmp_path):
    path = shared("data/annotation/gencode_human.gtf.gz")
    lines = [
        line
        for line in gzip.decompress(path.read_bytes()).decode().splitlines()
        if "\texon\t" in line
    ]
    (tmp_path / "exons.gtf").write_text("\n".join(lines))
    # The excerpt ends inside its last gene.
    last = lines[-1].split('"')[1]
    whole, from_exons = read_genes(path), read_genes(tmp_path / "exons.gtf")
    pd.testing.assert_frame_equal(
        from_exons[whole["gene_id"] != last], whole[whole["gene_id"] != last]
    )

    bases = {}
    for line in lines:
        start, end = map(int, line.split("\t")[3:5])
        bases.setdefault(line.split('"')[1], set()).update(range(start, end + 1))
    lengths = read_gene_lengths(path).set_index("gene_id")["length"].to_dict()
    assert lengths == {gene: len(covered) for gene, covered in bases.items()}


def test_biomart_table(tmp_path):
    (tmp_path / "mart.csv").write_text(
        "Gene stable ID,Chromosome/scaffold name,Gene start (bp),Gene end (bp),"
        "Strand,Gene name,entrez\n"
        "ENSG2,X,5,9,-1,B,\nENSG2,X,5,9,-1,B,12.0\nENSG1,chr01,1e+05,200000,1,NA,\n"
    )
    assert read_genes(tmp_path / "mart.csv").to_numpy().tolist() == [
        ["ENSG1", "", "", "1", 100000, 200000, "+", 100000],
        ["ENSG2", "B", "12", "X", 5, 9, "-", 9],
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a 1 5 9 +\na 2 5 9 +", "duplicate gene IDs: a"),
        ("a 1 9 5 -", "runs from 9 to 5"),
        ("a 1 NA 5 -", "runs from nan"),
        ("a 1 5 9 forward", "'forward' is not a strand"),
    ],
)
def test_bad_gene_tables(tmp_path, rows, message):
    (tmp_path / "genes.txt").write_text(f"gene_id chrom start end strand\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_genes(tmp_path / "genes.txt")


def test_gene_ids_match_by_id_version_entrez_and_symbol():
    genes = pd.DataFrame(
        {
            "gene_id": ["ENSG01.5", "ENSG01.5_PAR_Y", "ENSG02", "ENSG03.1_4", "ENSG04"],
            "symbol": ["AL1.1", "", "C1orf2", "TWIN", "TWIN"],
            "entrez_id": ["", "", "77", None, ""],
        },
        index=[9, 8, 7, 6, 5],
    )
    expected = {"ENSG01": 0, "ENSG01.9": 0, "ENSG02.3": 2, "ENSG03": 3, "77": 2, "C1ORF2": 2}
    expected |= {"AL1.1": 0, "AL1": UNMATCHED, "": UNMATCHED, "TWIN": AMBIGUOUS}
    assert list(match_genes(expected, genes)) == list(expected.values())


def test_chromosome_names():
    written = ["chr1", "CHR01", "1.0", "10", "chrx", "chrM", "chr2L", None]
    assert list(chromosome_names(written)) == ["1", "1", "1", "10", "X", "MT", "2L", ""]


@pytest.mark.parametrize(
    ("content", "tss"),
    [
        ("#chr start end gene_id s1 s2\nchr2 99 100 g1 1 2\nchr2 9 10 g2 3 4\n", [100, 10]),
        (
            "#Chr start end pid gid strand s1 s2\n2 99 200 g1 . + 1 2\n2 9 50 g2 . - 3 4\n",
            [100, 50],
        ),
        (
            "#chr start end id strand length s1 s2\n2 99 200 g1 + 7 1 2\n2 9 50 g2 - 8 3 4\n",
            [100, 50],
        ),
    ],
)
def test_phenotype_bed(tmp_path, content, tss):
    (tmp_path / "x.bed").write_text(content.replace(" ", "\t"))
    expression = read_expression(tmp_path / "x.bed")
    assert expression.values.to_dict() == {"s1": {"g1": 1, "g2": 3}, "s2": {"g1": 2, "g2": 4}}
    assert list(expression.genes["tss"]) == tss
    assert set(expression.genes["chrom"]) == {"2"}


@pytest.mark.parametrize(
    ("rows", "message"), [("g 1 2\ng 3 4", "duplicate gene IDs: g"), ("g 1 -Inf", "pseudocount")]
)
def test_bad_expression(tmp_path, rows, message):
    (tmp_path / "x.txt").write_text(f"gene s1 s2\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_expression(tmp_path / "x.txt")


def test_strands_far_down_a_bed_count_for_its_first_rows_too(tmp_path):
    rows = [f"1\t9\t50\tg{n}\t7\t{'.' if n < 40 else '-'}\t1\t2\n" for n in range(41)]
    (tmp_path / "x.bed").write_text("#chr\tstart\tend\tpid\tgid\tdir\ts1\ts2\n" + "".join(rows))
    assert list(read_expression(tmp_path / "x.bed", rows=5).values) == ["s1", "s2"]
    assert read_expression(tmp_path / "x.bed").genes["tss"].tolist()[-2:] == [10, 50]


GFF3 = {
    "Ensembl": """
        X chromosome 1 9000 . ID=chromosome:X
        X exon 150 249 - Parent=transcript:T1,transcript:T2;Name=E1
        X ncRNA_gene 100 900 - ID=gene:A;Name=A%2C1;description=a gene [Source:HGNC];gene_id=A
        X lnc_RNA 100 900 - ID=transcript:T1;Parent=gene:A;Name=A-201
        X pseudogene 100 300 - ID=transcript:T2;Parent=gene:A;Name=A-202
        X exon 100 199 - Parent=transcript:T2
        X biological_region 5 9 . logic_name=cpg
        2 pseudogene 10 90 + ID=gene:B;Name=Bee
        2 exon 10 19 + Parent=gene:B
    """,
    "GENCODE": """
        chrY gene 100 900 - ID=A_PAR_Y;gene_id=A;gene_name=A%2C1
        chrX gene 100 900 - ID=A;gene_id=A;gene_name=A%2C1
        chrX transcript 100 900 - ID=T1;Parent=A;gene_id=A;gene_name=A%2C1
        chrX exon 100 249 - ID=exon:T1:1;Parent=T1;gene_id=A;gene_name=A%2C1
        chr2 gene 10 90 + ID=B;gene_id=B;gene_name=Bee
        chr2 exon 10 19 + ID=exon:T3:1;Parent=T3;gene_id=B;gene_name=Bee
    """,
    "RefSeq": """
        NC_000023.11 region 1 9000 + ID=NC_000023.11:1..9000;Name=X;chromosome=X;genome=chromosome
        NC_000023.11 gene 100 900 - ID=gene-A;Dbxref=GeneID:7,HGNC:HGNC:5;Name=A%2C1;gene=A%2C1
        NC_000023.11 primary_transcript 100 900 - ID=rna-1;Parent=gene-A;Dbxref=GeneID:7
        NC_000023.11 miRNA 100 249 - ID=rna-2;Parent=rna-1;Dbxref=GeneID:7
        NC_000023.11 exon 100 249 - ID=exon-2-1;Parent=rna-2;Dbxref=GeneID:7
        NC_000023.11 enhancer 5 9 . ID=id-GeneID:9;Dbxref=GeneID:9
        NW_1.1 region 1 900 + ID=NW_1.1:1..900;Name=2;chromosome=2;genome=genomic
        NW_1.1 pseudogene 1 81 + ID=gene-B-2;Dbxref=GeneID:8;Name=Bee;gene=Bee
        NC_000002.12 region 1 900 + ID=NC_000002.12:1..900;Name=2;chromosome=2;genome=chromosome
        NC_000002.12 pseudogene 10 90 + ID=gene-B;Dbxref=GeneID:8;Name=Bee;gene=Bee
        NC_000002.12 exon 10 19 + ID=id-B;Parent=gene-B;Dbxref=GeneID:8
    """,
}


@pytest.mark.parametrize("block", [64, 2**20])
@pytest.mark.parametrize("dialect", GFF3)
def test_gff3(tmp_path, monkeypatch, dialect, block):
    monkeypatch.setattr("surgepic.io.tables.read.BLOCK_BYTES", block)
    monkeypatch.setattr("surgepic.io.tables.read.BLOCK_BYTES_PER_COLUMN", 1)
    records = [line.split(maxsplit=5) for line in GFF3[dialect].strip().splitlines()]
    lines = ["{}\tx\t{}\t{}\t{}\t.\t{}\t.\t{}\n###\n".format(*record) for record in records]
    path = tmp_path / "genes.gff3"
    path.write_text("".join(["##gff-version 3\n", *lines, "##FASTA\n>X\n", "ACGT\n" * 50]))
    entrez = ["7", "8"] if dialect == "RefSeq" else ["", ""]
    assert read_genes(path).to_numpy().tolist() == [
        ["A", "A,1", entrez[0], "X", 100, 900, "-", 900],
        ["B", "Bee", entrez[1], "2", 10, 90, "+", 10],
    ]
    assert read_gene_lengths(path).to_numpy().tolist() == [["A", 150], ["B", 10]]
