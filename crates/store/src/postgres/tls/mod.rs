//! `sslmode` and the other `ssl*` parameters, with libpq's meanings.

mod certificate;
mod verifier;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use gate_core::log::LogError;
use rustls::{
    ClientConfig, SupportedProtocolVersion,
    client::danger::ServerCertVerifier,
    crypto::{self, CryptoProvider},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
    version::{TLS12, TLS13},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    error::StoreError,
    parameters::{Parameters, refused},
};
use verifier::Verifier;

/// From the least safe to the safest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    /// The safest that `sslmode`, `ssl` and `requiressl` ask for, if any does.
    fn asked_by(parameters: &Parameters) -> Result<Option<Self>, LogError> {
        let mut asked = parameters.get("sslmode").map(Self::named).transpose()?;
        for name in ["ssl", "requiressl"] {
            let also = match parameters.is_on(name) {
                Ok(Some(true)) => Some(Self::Require),
                Ok(_) => None,
                // Some drivers write `ssl=require`.
                Err(_) => parameters.get(name).map(Self::named).transpose()?,
            };
            asked = asked.max(also);
        }
        Ok(asked)
    }

    fn named(name: &str) -> Result<Self, LogError> {
        match name.to_ascii_lowercase().as_str() {
            "disable" => Ok(Self::Disable),
            "allow" => Ok(Self::Allow),
            "prefer" => Ok(Self::Prefer),
            // The second is node-postgres's name for it.
            "require" | "no-verify" => Ok(Self::Require),
            "verify-ca" => Ok(Self::VerifyCa),
            "verify-full" => Ok(Self::VerifyFull),
            _ => Err(refused(
                "`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full",
            )),
        }
    }
}

pub(super) struct Security {
    pub(super) mode: Mode,
    roots: Option<PathBuf>,
    client_certificate: Option<PathBuf>,
    client_key: Option<PathBuf>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_name: bool,
}

impl Security {
    pub(super) fn new(parameters: &Parameters) -> Result<Self, LogError> {
        let asked = Mode::asked_by(parameters)?;
        let roots = parameters.file("sslrootcert");
        let is_system = roots.as_deref() == Some(Path::new("system"));
        let (mode, roots) = match asked {
            None | Some(Mode::VerifyFull) if is_system => (Mode::VerifyFull, None),
            // Anyone can get a public authority's certificate for a name of their own.
            _ if is_system => {
                return Err(refused("`sslrootcert=system` needs `sslmode=verify-full`"));
            }
            Some(Mode::VerifyCa) if roots.is_none() => {
                return Err(refused("`sslmode=verify-ca` needs `sslrootcert`"));
            }
            Some(Mode::Disable) => (Mode::Disable, None),
            _ => (asked.unwrap_or(Mode::Prefer), roots),
        };

        if roots.is_some()
            && let Some(list) = parameters.file("sslcrl")
        {
            let list = list.display();
            return Err(refused(&format!(
                "gate cannot check the revocation list {list}"
            )));
        }
        if parameters.get("sslnegotiation") == Some("direct") && mode < Mode::Require {
            return Err(refused("`sslnegotiation=direct` needs `sslmode=require`"));
        }

        let may_identify =
            mode != Mode::Disable && parameters.get("sslcertmode") != Some("disable");
        Ok(Self {
            mode,
            roots,
            client_certificate: parameters.file("sslcert").filter(|_| may_identify),
            client_key: parameters.file("sslkey"),
            versions: versions(parameters)?,
            sends_name: parameters.is_on("sslsni")?.unwrap_or(true),
        })
    }

    pub(super) fn connector(&self) -> Result<MakeRustlsConnect, StoreError> {
        #[allow(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and builds far faster than aws-lc"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_protocol_versions(&self.versions)?
            .dangerous()
            .with_custom_certificate_verifier(self.verifier(&provider)?);
        let mut config = match self.identity(&provider)? {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(identity)),
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = self.sends_name;
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }

    /// `verify-full` with no file of roots trusts the platform's certificates.
    fn verifier(
        &self,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Arc<dyn ServerCertVerifier>, StoreError> {
        let checks_name = self.mode == Mode::VerifyFull;
        let roots = match &self.roots {
            Some(file) => Some(certificates("sslrootcert", file)?),
            None if checks_name => {
                let platform = rustls_platform_verifier::Verifier::new(Arc::clone(provider))?;
                return Ok(Arc::new(platform));
            }
            None => None,
        };
        Ok(Arc::new(Verifier {
            roots,
            checks_name,
            algorithms: provider.signature_verification_algorithms,
        }))
    }

    /// The client's certificate and key. They are paired here, since rustls's own way refuses a
    /// certificate of version 1.
    fn identity(&self, provider: &CryptoProvider) -> Result<Option<SingleCertAndKey>, StoreError> {
        let Some(certificate) = &self.client_certificate else {
            return Ok(None);
        };
        let Some(key_file) = &self.client_key else {
            return Err(unusable("sslcert", certificate, "it needs `sslkey`"));
        };
        let chain = certificates("sslcert", certificate)?;
        // The reader's own message could quote a line of the key.
        let key = PrivateKeyDer::from_pem_file(key_file).map_err(|_| {
            let cause = "it cannot be read as an unencrypted key in PEM form";
            unusable("sslkey", key_file, cause)
        })?;
        let key = provider.key_provider.load_private_key(key)?;
        Ok(Some(CertifiedKey::new(chain, key).into()))
    }
}

fn versions(parameters: &Parameters) -> Result<Vec<&'static SupportedProtocolVersion>, LogError> {
    // The minor version: 2 for TLS 1.2.
    let bound = |name, default| match parameters.get(name) {
        None => Ok(default),
        Some(version) => ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"]
            .iter()
            .position(|known| known.eq_ignore_ascii_case(version))
            .ok_or_else(|| refused(&format!("`{name}` must be like TLSv1.3"))),
    };
    let allowed = bound("ssl_min_protocol_version", 2)?..=bound("ssl_max_protocol_version", 3)?;

    let mut versions = Vec::new();
    for (minor, version) in [(3, &TLS13), (2, &TLS12)] {
        if allowed.contains(&minor) {
            versions.push(version);
        }
    }
    if versions.is_empty() {
        return Err(refused("it allows neither TLSv1.2 nor TLSv1.3"));
    }
    Ok(versions)
}

fn certificates(parameter: &str, file: &Path) -> Result<Vec<CertificateDer<'static>>, StoreError> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(file)
        .and_then(|certificates| certificates.collect())
        .map_err(|error| unusable(parameter, file, error))?;
    if certificates.is_empty() {
        let cause = "it holds no certificate in PEM form";
        return Err(unusable(parameter, file, cause));
    }
    Ok(certificates)
}

fn unusable(parameter: &str, file: &Path, cause: impl Display) -> StoreError {
    StoreError::Unusable(format!("`{parameter}` {}: {cause}", file.display()))
}
