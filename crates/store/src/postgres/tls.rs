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
    crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::error::StoreError;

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
        match name.to_ascii_lowercase().as_str() {
            "disable" => Ok(Self::Disable),
            "allow" => Ok(Self::Allow),
            "prefer" => Ok(Self::Prefer),
            "require" => Ok(Self::Require),
            "verify-ca" => Ok(Self::VerifyCa),
            "verify-full" => Ok(Self::VerifyFull),
            _ => Err("`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full"),
        }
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

    pub(super) fn connector(&self) -> Result<MakeRustlsConnect, StoreError> {
        #[allow(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and builds far faster than aws-lc"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let verifier = self.verifier(&provider)?;
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(verifier)
            .with_no_client_auth();
        Ok(MakeRustlsConnect::new(config))
    }

    /// `verify-full` with no file of roots trusts the platform's certificates.
    fn verifier(
        &self,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Arc<dyn ServerCertVerifier>, StoreError> {
        let roots = match &self.roots {
            Some(file) if self.mode != Mode::Disable => Some(Roots::read(file)?),
            _ => None,
        };
        let checks_name = self.mode == Mode::VerifyFull;
        if roots.is_none() && checks_name {
            let platform = rustls_platform_verifier::Verifier::new(Arc::clone(provider))?;
            return Ok(Arc::new(platform));
        }
        Ok(Arc::new(Verifier {
            roots,
            checks_name,
            algorithms: provider.signature_verification_algorithms,
        }))
    }
}

#[derive(Debug)]
struct Roots {
    anchors: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

impl Roots {
    fn read(file: &Path) -> Result<Self, StoreError> {
        let unusable = |cause: String| {
            StoreError::Unusable(format!("`sslrootcert` {}: {cause}", file.display()))
        };
        let certificates: Vec<_> = CertificateDer::pem_file_iter(file)
            .and_then(|certificates| certificates.collect())
            .map_err(|error| unusable(error.to_string()))?;

        let mut anchors = RootCertStore::empty();
        let (added, _ignored) = anchors.add_parsable_certificates(certificates.iter().cloned());
        if added == 0 {
            return Err(unusable("it holds no certificate in PEM form".to_owned()));
        }
        Ok(Self {
            anchors,
            certificates,
        })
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
        let Some(roots) = &self.roots else {
            return Ok(ServerCertVerified::assertion());
        };

        let parsed = ParsedCertificate::try_from(certificate)?;
        let signed = client::verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &roots.anchors,
            intermediates,
            now,
            self.algorithms.all,
        );
        match signed {
            // A self-signed certificate calls itself an authority, which rustls does not let a
            // server be.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if roots.certificates.contains(certificate) => {}
            signed => signed?,
        }

        if self.checks_name {
            client::verify_server_name(&parsed, name)?;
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
