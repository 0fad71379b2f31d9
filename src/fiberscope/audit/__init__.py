"""The sampler set against the oracle. It lives apart, so that the oracle imports no sampler."""

from fiberscope.audit.running import Audit, Reading

__all__ = ["Audit", "Reading"]
