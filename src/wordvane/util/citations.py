"""Methods paragraphs for papers, and the references that they cite."""

from typing import Any

from wordvane.util.results import Result
from wordvane.version import __version__

# Each reference, under the words with which a paragraph cites it.
REFERENCES = {
    "Antoniak and Mimno 2018": "Antoniak and Mimno 2018. Evaluating the stability of "
    "embedding-based word similarities. TACL 6: 107-119.",
    "Bell and McCaffrey 2002": "Bell and McCaffrey 2002. Bias reduction in standard errors for "
    "linear regression with multi-stage samples. Survey Methodology 28: 169-181.",
    "Belrose et al. 2023": "Belrose, Schneider-Joseph, Ravfogel, Cotterell, Raff and Biderman "
    "2023. LEACE: perfect linear concept erasure in closed form. NeurIPS.",
    "Bojanowski et al. 2017": "Bojanowski, Grave, Joulin and Mikolov 2017. Enriching word vectors "
    "with subword information. TACL 5: 135-146.",
    "Bolukbasi et al. 2016": "Bolukbasi, Chang, Zou, Saligrama and Kalai 2016. Man is to computer "
    "programmer as woman is to homemaker? Debiasing word embeddings. NeurIPS.",
    "Caliskan et al. 2017": "Caliskan, Bryson and Narayanan 2017. Semantics derived automatically "
    "from language corpora contain human-like biases. Science 356: 183-186.",
    "Dubossarsky et al. 2017": "Dubossarsky, Weinshall and Grossman 2017. Outta control: laws of "
    "semantic change and inherent biases in word representation models. EMNLP.",
    "Garg et al. 2018": "Garg, Schiebinger, Jurafsky and Zou 2018. Word embeddings quantify 100 "
    "years of gender and ethnic stereotypes. PNAS 115: E3635-E3644.",
    "Garten et al. 2018": "Garten, Hoover, Johnson, Boghrati, Iskiwitch and Dehghani 2018. "
    "Dictionaries and distributions. Behavior Research Methods 50: 344-361.",
    "Gonen and Goldberg 2019": "Gonen and Goldberg 2019. Lipstick on a pig: debiasing methods "
    "cover up systematic gender biases in word embeddings but do not remove them. NAACL.",
    "Green et al. 2025": "Green, Hobbs, Avila, Rodriguez, Spirling and Stewart 2025. Measuring "
    "distances in high dimensional spaces. Political Analysis.",
    "Hamilton et al. 2016": "Hamilton, Leskovec and Jurafsky 2016. Diachronic word embeddings "
    "reveal statistical laws of semantic change. ACL.",
    "Khodak et al. 2018": "Khodak, Saunshi, Liang, Ma, Stewart and Arora 2018. A la carte "
    "embedding: cheap but effective induction of semantic feature vectors. ACL.",
    "Kozlowski et al. 2019": "Kozlowski, Taddy and Evans 2019. The geometry of culture. American "
    "Sociological Review 84: 905-949.",
    "Levy et al. 2015": "Levy, Goldberg and Dagan 2015. Improving distributional similarity with "
    "lessons learned from word embeddings. TACL 3: 211-225.",
    "Mikolov et al. 2013": "Mikolov, Sutskever, Chen, Corrado and Dean 2013. Distributed "
    "representations of words and phrases and their compositionality. NeurIPS.",
    "Pennington et al. 2014": "Pennington, Socher and Manning 2014. GloVe: global vectors for word "
    "representation. EMNLP.",
    "Ravfogel et al. 2020": "Ravfogel, Elazar, Gonen, Twiton and Goldberg 2020. Null it out: "
    "guarding protected attributes by iterative nullspace projection. ACL.",
    "Rodriguez et al. 2023": "Rodriguez, Spirling and Stewart 2023. Embedding regression: models "
    "for context-specific description and inference. American Political Science Review 117: "
    "1255-1274.",
}


class Citable(Result):
    """A result that can say how it was made."""

    def _method_sentences(self) -> list[str]:
        """The sentences of `methods`. They cite papers by the keys of `REFERENCES`."""
        raise NotImplementedError

    @property
    def methods(self) -> str:
        """A paragraph for a paper on how this result was made."""
        return " ".join([*self._method_sentences(), f"The analysis used wordvane {__version__}."])

    @property
    def citations(self) -> list[str]:
        """The references for `methods`."""
        return references(self.methods)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command line's `--json`."""
        return super().to_dict() | {"methods": self.methods, "citations": self.citations}


def references(paragraph: str) -> list[str]:
    """The references that a paragraph cites, in alphabetical order."""
    return [reference for key, reference in sorted(REFERENCES.items()) if key in paragraph]
