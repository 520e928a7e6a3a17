"""Pure judgements, for three products that share the catalogue and the wording.

`audit` judges a configuration, `live` a running broker, and `steps` the way to a broker.
"""
