use sha2::Sha256;

/// About a millisecond. More would show in the time of a hook.
const ROUNDS: u32 = 8192;

/// 32 hexadecimal digits that tell whether a text that holds a secret is seen again.
///
/// Whoever holds them can test a guess at the whole text, so they are slow to compute (PBKDF2).
/// Store them only where the text must be recognised.
pub fn fingerprint(text: &str) -> String {
    let digest = pbkdf2::pbkdf2_hmac_array::<Sha256, 16>(text.as_bytes(), b"gate-secrets", ROUNDS);
    hex::encode(digest)
}
