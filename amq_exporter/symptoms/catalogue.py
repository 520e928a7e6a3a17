"""Every symptom, in the order in which a page lists them."""

from amq_exporter.symptoms import dlqs, expectations, failures, losses, redelivery, waiting
from amq_exporter.symptoms.case import Symptom

# `Judge` derives this symptom from the others.
PAGE = Symptom(
    "ActiveMQCriticalQueueFailing",
    "destination_paging",
    "symptoms",
    "How many of a critical destination's symptoms call for a page.",
    subjects=(),
    measure=lambda _: None,
)

SYMPTOMS = [
    *(
        declared
        for module in (waiting, redelivery, failures, dlqs, losses, expectations)
        for declared in vars(module).values()
        if isinstance(declared, Symptom)
    ),
    PAGE,
]
# These only contribute to the page. The alert that each one names decides its exemption.
ONLY_FOR_THE_PAGE = {
    symptom.name
    for symptom in (waiting.growing, redelivery.futile_redeliveries, failures.expired_share)
}
