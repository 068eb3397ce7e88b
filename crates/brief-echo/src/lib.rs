//! The brief-echo gate.
