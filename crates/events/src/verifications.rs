//! The verdicts of independent verifiers. Only `gate-autonomy` reads their fields, and declares
//! them.

/// The stream of every verdict, and of every test of a verifier.
pub const STREAM: &str = "__verifications__";

/// The type of a verdict.
pub const RECORDED: &str = "VerificationRecordedEvent";
/// The type of a test of a verifier.
pub const VERIFIER_TESTED: &str = "VerifierTestedEvent";
