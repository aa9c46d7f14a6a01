"""A stand-in for NCBI's E-utilities, with invented records."""

from xml.sax.saxutils import escape

# 7 has no abstract, and 404 does not exist. 1 is open access, and 2 is in PMC without its XML.
IN_PMC = {"1": "PMC11", "2": "PMC22"}


def answer(request):
    form = request.form
    if request.path == "/esearch.fcgi":
        return 200, _search(form["term"], int(form["retmax"])).encode()
    # They come in another order than was asked for.
    ids = reversed(form["id"].split(","))
    if form["db"] == "pmc":
        return 200, f"<pmc-articleset>{''.join(map(_article, ids))}</pmc-articleset>".encode()
    records = "".join(_record(pmid) for pmid in ids if pmid != "404")
    return 200, f"<PubmedArticleSet>{records}</PubmedArticleSet>".encode()


def _search(term, most):
    if term == "((":
        return "<eSearchResult><ERROR>Invalid query</ERROR></eSearchResult>"
    count = {"cancer": 12345, "zzz": 0}.get(term, 3)
    ids = "".join(f"<Id>{number + 1}</Id>" for number in range(min(count, most)))
    unknown = "<ErrorList><PhraseNotFound>zzz</PhraseNotFound></ErrorList>" if "zzz" in term else ""
    return (
        f"<eSearchResult><Count>{count}</Count><IdList>{ids}</IdList>"
        f'<QueryTranslation>"{escape(term)}"[MeSH Terms] OR "{escape(term)}"[All Fields]</QueryTranslation>'
        f"{unknown}</eSearchResult>"
    )


def _record(pmid):
    abstract = "<Abstract><AbstractText>Aspirin eased gout.</AbstractText></Abstract>"
    pmcid = f'<ArticleId IdType="pmc">{IN_PMC[pmid]}</ArticleId>' if pmid in IN_PMC else ""
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>Title {pmid}.</ArticleTitle>{abstract if pmid != '7' else ''}</Article>"
        f"</MedlineCitation><PubmedData><ArticleIdList>{pmcid}</ArticleIdList></PubmedData>"
        "</PubmedArticle>"
    )


def _article(number):
    if f"PMC{number}" not in IN_PMC.values():
        return f'<error id="{number}">The following PMCID is not available: {number}</error>'
    body = "<body><sec><title>Results</title><p>Colchicine helped too.</p></sec></body>"
    return (
        f'<article><front><article-meta><article-id pub-id-type="pmcid">PMC{number}</article-id>'
        f'<article-id pub-id-type="pmid">{number[0]}</article-id>'
        f"<title-group><article-title>Title {number[0]}.</article-title></title-group>"
        "<abstract><p>Aspirin eased gout.</p></abstract><kwd-group><kwd>gout</kwd></kwd-group>"
        f"</article-meta></front>{body if number == '11' else ''}</article>"
    )
