//! `sslmode` and `sslrootcert`, with libpq's meanings.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        self,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::fault::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    pub(super) fn named(name: &str) -> Result<Self, &'static str> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "disable" => Self::Disable,
            "allow" => Self::Allow,
            "prefer" => Self::Prefer,
            "require" => Self::Require,
            "verify-ca" => Self::VerifyCa,
            "verify-full" => Self::VerifyFull,
            _ => {
                return Err(
                    "`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full",
                );
            }
        })
    }
}

pub(super) struct Security {
    mode: Mode,
    roots: Option<PathBuf>,
}

impl Security {
    pub(super) fn new(mode: Option<Mode>, roots: Option<PathBuf>) -> Result<Self, &'static str> {
        let is_system = roots.as_deref() == Some(Path::new("system"));
        match mode {
            None | Some(Mode::VerifyFull) if is_system => Ok(Self {
                mode: Mode::VerifyFull,
                roots: None,
            }),
            // Anyone can get a public authority's certificate for a name of their own.
            _ if is_system => Err("`sslrootcert=system` needs `sslmode=verify-full`"),
            Some(Mode::VerifyCa) if roots.is_none() => {
                Err("`sslmode=verify-ca` needs `sslrootcert`")
            }
            _ => Ok(Self {
                mode: mode.unwrap_or(Mode::Prefer),
                roots,
            }),
        }
    }

    /// What to try first, and what to try if the server turns that down.
    pub(super) fn tries(&self) -> (SslMode, Option<SslMode>) {
        match self.mode {
            Mode::Disable => (SslMode::Disable, None),
            Mode::Allow => (SslMode::Disable, Some(SslMode::Require)),
            Mode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => (SslMode::Require, None),
        }
    }

    pub(super) fn connector(&self) -> Result<MakeRustlsConnect, Fault> {
        #[allow(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and builds far faster than aws-lc"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let (algorithms, checks_name) = (
            provider.signature_verification_algorithms,
            self.mode == Mode::VerifyFull,
        );
        let verifier: Arc<dyn ServerCertVerifier> =
            match self.roots.as_deref().filter(|_| self.mode != Mode::Disable) {
                None if checks_name => Arc::new(rustls_platform_verifier::Verifier::new(
                    Arc::clone(&provider),
                )?),
                file => Arc::new(Verifier {
                    roots: file.map(Roots::read).transpose()?,
                    checks_name,
                    algorithms,
                }),
            };
        let config =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        Ok(MakeRustlsConnect::new(
            config
                .dangerous()
                .with_custom_certificate_verifier(verifier)
                .with_no_client_auth(),
        ))
    }
}

#[derive(Debug)]
struct Roots {
    anchors: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

impl Roots {
    fn read(file: &Path) -> Result<Self, Fault> {
        let unusable =
            |cause: String| Fault::Unusable(format!("`sslrootcert` {}: {cause}", file.display()));
        let certificates =
            CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let certificates = certificates.map_err(|error| unusable(error.to_string()))?;
        let mut anchors = RootCertStore::empty();
        match anchors.add_parsable_certificates(certificates.iter().cloned()) {
            (0, _) => Err(unusable("it holds no certificate in PEM form".to_owned())),
            _ => Ok(Self {
                anchors,
                certificates,
            }),
        }
    }
}

/// Without roots, the connection is encrypted and the server is not identified.
#[derive(Debug)]
struct Verifier {
    roots: Option<Roots>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(Roots {
            anchors,
            certificates,
        }) = &self.roots
        {
            let (parsed, all) = (
                ParsedCertificate::try_from(certificate)?,
                self.algorithms.all,
            );
            match client::verify_server_cert_signed_by_trust_anchor(
                &parsed,
                anchors,
                intermediates,
                now,
                all,
            ) {
                // A self-signed certificate calls itself an authority, which rustls does not let a server be.
                Err(Error::InvalidCertificate(CertificateError::Other(_)))
                    if certificates.contains(certificate) => {}
                checked => checked?,
            }
            if self.checks_name {
                client::verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
