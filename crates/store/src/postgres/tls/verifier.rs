//! Judges a server's certificate as libpq does.
//!
//! rustls follows the web's rules. PostgreSQL's manual makes certificates that break three of them:
//! they have version 1, or call themselves an authority, and name their host only in the subject.
//! Those go to [`Certificate`], and all others to rustls.

use rustls::{
    CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        self,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};

use super::certificate::Certificate;

#[derive(Debug)]
pub(super) struct Verifier {
    /// Without them, the connection is encrypted and the server is not identified.
    pub(super) roots: Option<Vec<CertificateDer<'static>>>,
    pub(super) checks_name: bool,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else {
            return Ok(ServerCertVerified::assertion());
        };

        if let Ok(certificate) = Certificate::parse(der)
            && (certificate.is_version_1()
                || certificate.is_authority()
                || (self.checks_name && certificate.is_named_by_subject(name)))
        {
            certificate.verify_chain(intermediates, roots, now, self.algorithms.all)?;
            if self.checks_name && !certificate.is_named_by_subject(name) {
                let parsed = ParsedCertificate::try_from(der)
                    .map_err(|_| CertificateError::NotValidForName)?;
                client::verify_server_name(&parsed, name)?;
            }
            return Ok(ServerCertVerified::assertion());
        }

        let parsed = ParsedCertificate::try_from(der)?;
        // rustls reads no date of a root.
        let current = roots.iter().filter(|root| {
            !Certificate::parse(root).is_ok_and(|root| root.check_dates(now).is_err())
        });
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(current.cloned());
        client::verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &anchors,
            intermediates,
            now,
            self.algorithms.all,
        )?;
        if self.checks_name {
            client::verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(der).is_ok() {
            return crypto::verify_tls12_signature(message, der, signed, &self.algorithms);
        }

        let certificate = Certificate::parse(der)?;
        let is_signed = self
            .algorithms
            .mapping
            .iter()
            .filter(|(scheme, _)| *scheme == signed.scheme)
            .flat_map(|(_, algorithms)| *algorithms)
            .any(|algorithm| certificate.has_signed(message, signed.signature(), *algorithm));
        if is_signed {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            Err(CertificateError::BadSignature.into())
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(der).is_ok() {
            return crypto::verify_tls13_signature(message, der, signed, &self.algorithms);
        }
        let key = Certificate::parse(der)?.public_key()?;
        crypto::verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
