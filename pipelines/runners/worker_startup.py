"""A Beam plugin: a remote worker imports it as it starts, and so takes the job's storage flags and secrets."""

import logging

from apache_beam.options.value_provider import RuntimeValueProvider

from gift.pipelines.runners.worker_secrets import load_secret, secret_sources
from gift.runtime.errors import SetupError
from gift.runtime.storage.flags import S3Flags, use_flags

_options = RuntimeValueProvider.runtime_options or {}
use_flags(S3Flags(**{name: _options[name] for name in S3Flags._fields if name in _options}))
for _variable, _source in secret_sources(_options.get("worker_secret")).items():
    try:
        load_secret(_variable, _source)
    except SetupError as error:
        # A worker that dies here is started again and again, in silence. The first step that needs the key reports it.
        logging.getLogger("gift").error("%s", error)
