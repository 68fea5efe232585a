"""What schema.org's JSON-LD context means, so that it need not be fetched.

Its other terms only repeat `@vocab`. A property that cannot be `Text` is an IRI if it can be a `URL`, and a date if it
can be a `Date`.
"""

import re
from typing import Any

from kbox_lite.rdf.terms import PREFIXES

ADDRESS = re.compile(
    r"\s*(?:https?:)?//(?:www\.)?schema\.org"
    r"(?:/|/docs/jsonldcontext\.json(?:ld)?|/version/[\w.]+/schemaorgcontext\.jsonld)?#?\s*",
    re.IGNORECASE,
)

_IRIS = """
    acquireLicensePage actionableFeedbackPolicy afterMedia archivedAt associatedDisease beforeMedia
    benefitsSummaryUrl codeRepository colleague colorSwatch constraintProperty contentUrl correctionsPolicy
    discussionUrl diseasePreventionInfo diseaseSpreadStatistics diversityPolicy diversityStaffingReport
    documentation downloadUrl duringMedia embedUrl ethicsPolicy gameLocation gettingTestedInfo hasGS1DigitalLink
    hasMap hasMolecularFunction healthPlanMarketingUrl image inCodeSet inDefinedTermSet installUrl isBasedOn
    isBasedOnUrl isInvolvedInBiologicalProcess isLocatedInSubcellularLocation isPartOf labelDetails layoutImage
    license logo mainEntityOfPage map maps masthead merchantReturnLink missionCoveragePrioritiesPolicy
    newsUpdatesAndGuidelines noBylinesPolicy originalMediaLink paymentUrl prescribingInfo
    publicTransportClosuresInfo publishingPrinciples quarantineGuidelines relatedLink replyToUrl sameAs
    schoolClosuresInfo screenshot sdLicense season serviceUrl significantLink significantLinks speakable target
    targetUrl thumbnailUrl tourBookingPage trackingUrl travelBans unnamedSourcesPolicy url usageInfo
    verificationFactCheckingPolicy webFeed
"""
_DATES = """
    applicationStartDate auditDate availabilityEnds availabilityStarts birthDate commentTime dateCreated dateDeleted
    dateIssued dateModified datePosted datePublished dateRead dateVehicleFirstRegistered deathDate dissolutionDate
    endDate exceptDate expectedArrivalFrom expectedArrivalUntil expires foundingDate guidelineDate lastReviewed
    legislationDate legislationDateOfApplicability legislationDateVersion merchantReturnDays modelDate
    observationDate orderDate paymentDueDate previousStartDate priceValidUntil productionDate purchaseDate
    releaseDate scheduledPaymentDate scheduledTime sdDatePublished startDate uploadDate validFrom validThrough
    validUntil vehicleModelDate
"""
_W3, _DC = "http://www.w3.org/", "http://purl.org/dc/"

CONTEXT: dict[str, Any] = {
    "@vocab": PREFIXES["schema"],
    "id": "@id",
    "type": "@type",
    "HTML": {"@id": PREFIXES["rdf"] + "HTML"},
    **{name: {"@type": "@id"} for name in _IRIS.split()},
    **{name: {"@type": PREFIXES["schema"] + "Date"} for name in _DATES.split()},
    **{name: PREFIXES[name] for name in ("schema", "rdf", "rdfs", "owl", "xsd", "skos", "foaf")},
    **{name: f"{_W3}ns/{name}#" for name in ("csvw", "dcat", "org", "prov")},
    **{name: f"{_W3}ns/{name}/" for name in ("sosa", "ssn")},
    **dict.fromkeys(("dct", "dcterms"), _DC + "terms/"),
    **dict.fromkeys(("dctype", "dcmitype"), _DC + "dcmitype/"),
    "dc": _DC + "elements/1.1/",
    "dcam": _DC + "dcam/",
    "doap": "http://usefulinc.com/ns/doap#",
    "odrl": _W3 + "ns/odrl/2/",
    "prof": _W3 + "ns/dx/prof/",
    "qb": "http://purl.org/linked-data/cube#",
    "sh": _W3 + "ns/shacl#",
    "time": _W3 + "2006/time#",
    "vann": "http://purl.org/vocab/vann/",
    "void": "http://rdfs.org/ns/void#",
}
