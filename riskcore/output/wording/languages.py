"""What staff are told of a language, where they choose it."""

from riskcore.base.formats import count
from riskcore.base.languages import Language
from riskcore.base.sentences import Sentence
from riskcore.store.languages import own_notice, untranslated


def about_language(language: Language) -> str:
    """Who translated it, and what it lacks. Empty for plain English."""
    said = []
    if notice := own_notice(language):
        said.append(f"This {language.name} began as model-translated. Your hospital’s file says: “{notice}”")
    elif language.is_shipped:
        said.append(f"The {language.name} is model-translated, and no native speaker has checked it.")
        said += ["Your hospital’s file corrects it."] if language.is_local else []
    elif language.is_local:
        said.append(f"The {language.name} comes from your hospital’s file.")
    if lacking := untranslated(language):
        said.append(f"It lacks {count(len(lacking), 'sentence')} of {len(Sentence)}, which English fills in.")
    return " ".join(said)
