"""Model-written names and adjectives of countries, where DBpedia's aliases and demonyms have gaps."""

from kbox_lite.text.tokens import name_key

_OTHER_NAMES = {
    "United States": "United States of America, USA, U.S., American",
    "United Kingdom": "UK, U.K., Great Britain, Britain, British",
    "England": "English, Anglo",
    "Scotland": "Scottish, Scots, Scot",
    "Wales": "Welsh",
    "Northern Ireland": "Northern Irish, Ulster",
    "Republic of Ireland": "Ireland, Irish",
    "Soviet Union": "USSR, Soviet",
    "Czechoslovakia": "Czechoslovak, Czechoslovakian",
    "Czech Republic": "Czechia, Czech, Bohemian",
    "Yugoslavia": "Yugoslav, Yugoslavian",
    "Netherlands": "Holland, Dutch",
    "Germany": "German, Prussian",
    "France": "French, Franco",
    "Georgia": "Georgian",
    "Hong Kong": "Hongkonger",
    "Taiwan": "Taiwanese",
    "Ivory Coast": "Côte d'Ivoire, Ivorian",
    "Argentina": "Argentine, Argentinian",
    "New Zealand": "New Zealander",
    "Bosnia and Herzegovina": "Bosnia, Bosnian",
    "Saudi Arabia": "Saudi",
    "Europe": "European",
    "Africa": "African",
    "Asia": "Asian",
}
COUNTRIES = {country: [country, *names.split(", ")] for country, names in _OTHER_NAMES.items()}
_CALLED = {name_key(name): country for country, names in COUNTRIES.items() for name in names}


def country_called(name: str) -> str | None:
    return _CALLED.get(name_key(name))
