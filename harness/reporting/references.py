"""The works that the methods text can cite, by the words that cite them. Algorithms bring their own."""

from urllib.parse import quote

_WORKS = {
    "Anders and Huber 2010": (
        "Anders S, Huber W (2010). Differential expression analysis for sequence count data. Genome Biology 11:R106",
        "10.1186/gb-2010-11-10-r106",
    ),
    "Benjamini and Hochberg 1995": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach to "
        "multiple testing. Journal of the Royal Statistical Society B 57(1):289-300",
        "10.1111/j.2517-6161.1995.tb02031.x",
    ),
    "Chen et al. 2016": (
        "Chen Y, Lun ATL, Smyth GK (2016). From reads to genes to pathways: differential expression analysis of "
        "RNA-Seq experiments using Rsubread and the edgeR quasi-likelihood pipeline. F1000Research 5:1438",
        "10.12688/f1000research.8987.2",
    ),
    "Cox 1972": (
        "Cox DR (1972). Regression models and life-tables. Journal of the Royal Statistical Society B 34(2):187-202",
        "10.1111/j.2517-6161.1972.tb00899.x",
    ),
    "Demšar 2006": (
        "Demšar J (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine Learning "
        "Research 7:1-30",
        "",
    ),
    "Friedman 1937": (
        "Friedman M (1937). The use of ranks to avoid the assumption of normality implicit in the analysis of "
        "variance. Journal of the American Statistical Association 32(200):675-701",
        "10.1080/01621459.1937.10503522",
    ),
    "Graf et al. 1999": (
        "Graf E, Schmoor C, Sauerbrei W, Schumacher M (1999). Assessment and comparison of prognostic classification "
        "schemes for survival data. Statistics in Medicine 18(17-18):2529-2545",
        "10.1002/(SICI)1097-0258(19990915/30)18:17/18<2529::AID-SIM274>3.0.CO;2-5",
    ),
    "Holm 1979": (
        "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics "
        "6(2):65-70",
        "",
    ),
    "Johnson et al. 2007": (
        "Johnson WE, Li C, Rabinovic A (2007). Adjusting batch effects in microarray expression data using empirical "
        "Bayes methods. Biostatistics 8(1):118-127",
        "10.1093/biostatistics/kxj037",
    ),
    "Nadeau and Bengio 2003": (
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52(3):239-281",
        "10.1023/A:1024068626366",
    ),
    "Robinson and Oshlack 2010": (
        "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis of "
        "RNA-seq data. Genome Biology 11(3):R25",
        "10.1186/gb-2010-11-3-r25",
    ),
    "Schemper and Smith 1996": (
        "Schemper M, Smith TL (1996). A note on quantifying follow-up in studies of failure time. Controlled Clinical "
        "Trials 17(4):343-346",
        "10.1016/0197-2456(96)00075-X",
    ),
    "Simon et al. 2011": (
        "Simon RM, Subramanian J, Li MC, Menezes S (2011). Using cross-validation to evaluate predictive accuracy of "
        "survival risk classifiers based on high-dimensional data. Briefings in Bioinformatics 12(3):203-214",
        "10.1093/bib/bbr001",
    ),
    "Tsamardinos et al. 2018": (
        "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions for efficient "
        "and accurate cross-validation. Machine Learning 107(12):1895-1922",
        "10.1007/s10994-018-5714-4",
    ),
    "Van Calster et al. 2019": (
        "Van Calster B, McLernon DJ, van Smeden M, Wynants L, Steyerberg EW (2019). Calibration: the Achilles heel of "
        "predictive analytics. BMC Medicine 17:230",
        "10.1186/s12916-019-1466-7",
    ),
    "Venet et al. 2011": (
        "Venet D, Dumont JE, Detours V (2011). Most random gene expression signatures are significantly associated "
        "with breast cancer outcome. PLoS Computational Biology 7(10):e1002240",
        "10.1371/journal.pcbi.1002240",
    ),
    "Vickers and Elkin 2006": (
        "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating prediction models. "
        "Medical Decision Making 26(6):565-574",
        "10.1177/0272989X06295361",
    ),
    "Westfall and Young 1993": (
        "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing: Examples and Methods for p-Value Adjustment. "
        "Wiley, New York",
        "",
    ),
    "Wilcoxon 1945": (
        "Wilcoxon F (1945). Individual comparisons by ranking methods. Biometrics Bulletin 1(6):80-83",
        "10.2307/3001968",
    ),
}


def cited_in(text: str) -> list[str]:
    return [
        f"{work}. https://doi.org/{quote(doi, safe='/:;()')}" if doi else f"{work}."
        for citation, (work, doi) in _WORKS.items()
        if citation in text
    ]
