"""Agreement between IDP4's four annotators, beside the figure that its authors recorded."""

from benchmarks.idp4 import annotators_work
from bioner_core import agree

AUTHORS_MUTATION_F1 = 0.7787


def main():
    pooled = agree(annotators_work(only_agreement_study=True)).pooled
    print(f"{pooled.documents} documents, {len(pooled.curators)} annotators, κ {pooled.kappa:.3f}")
    for score in pooled.types:
        print(f"{score.type}: F1 {score.f1:.4f}, with overlapping spans {score.overlap_f1:.4f}")
    print(f"The authors' F1 for mutations: {AUTHORS_MUTATION_F1}")


if __name__ == "__main__":
    main()
