//! The certificates that rustls does not take. Only a plain chain passes here: one with name
//! constraints, or any critical extension that is not checked, is refused.

use rustls::{
    CertificateError,
    pki_types::{
        CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer,
        UnixTime,
    },
};
use x509_cert::{
    TbsCertificate, Version,
    der::{
        self, AnyRef, Decode, Encode, EncodeValue, Reader, SliceReader,
        oid::{
            AssociatedOid,
            db::{rfc4519::COMMON_NAME, rfc5280::ID_KP_SERVER_AUTH},
        },
    },
    ext::pkix::{
        BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
        name::GeneralName,
    },
    spki::AlgorithmIdentifierOwned,
};

const MOST_INTERMEDIATES: u8 = 6;

type Algorithms = &'static [&'static dyn SignatureVerificationAlgorithm];

pub(super) struct Certificate<'a> {
    whole: x509_cert::Certificate,
    /// The bytes that its issuer signed.
    signed: &'a [u8],
}

impl<'a> Certificate<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, CertificateError> {
        let parse = || -> der::Result<Self> {
            Ok(Self {
                whole: x509_cert::Certificate::from_der(bytes)?,
                signed: SliceReader::new(AnyRef::from_der(bytes)?.value())?.tlv_bytes()?,
            })
        };
        parse().map_err(bad_encoding)
    }

    pub(super) fn is_version_1(&self) -> bool {
        self.fields().version == Version::V1
    }

    pub(super) fn is_authority(&self) -> bool {
        matches!(
            self.extension(),
            Ok(Some(BasicConstraints { ca: true, .. }))
        )
    }

    /// Whether its common name is this host's. As with libpq, that counts only if it has no
    /// alternative name of the host's kind.
    pub(super) fn is_named_by_subject(&self, host: &ServerName<'_>) -> bool {
        let alternatives = match self.extension() {
            Ok(Some(SubjectAltName(names))) => names,
            Ok(None) => Vec::new(),
            Err(_) => return false,
        };
        let has_alternative = alternatives.iter().any(|name| match host {
            ServerName::IpAddress(_) => matches!(name, GeneralName::IpAddress(_)),
            _ => matches!(name, GeneralName::DnsName(_)),
        });

        let mut attributes = self.fields().subject.0.iter().flat_map(|set| set.0.iter());
        let common_name = attributes
            .find(|attribute| attribute.oid == COMMON_NAME)
            .and_then(|attribute| str::from_utf8(attribute.value.value()).ok());
        !has_alternative && common_name.is_some_and(|name| covers(name, &host.to_str()))
    }

    pub(super) fn public_key(&self) -> Result<SubjectPublicKeyInfoDer<'static>, CertificateError> {
        let key = self.fields().subject_public_key_info.to_der();
        key.map(Into::into).map_err(bad_encoding)
    }

    pub(super) fn has_signed(
        &self,
        message: &[u8],
        signature: &[u8],
        algorithm: &dyn SignatureVerificationAlgorithm,
    ) -> bool {
        let key = &self.fields().subject_public_key_info;
        is_same(&key.algorithm, &algorithm.public_key_alg_id())
            && algorithm
                .verify_signature(key.subject_public_key.raw_bytes(), message, signature)
                .is_ok()
    }

    /// Follows its issuers, through those that the server sent, to one of the roots.
    pub(super) fn verify_chain(
        &self,
        intermediates: &[CertificateDer<'_>],
        roots: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: Algorithms,
    ) -> Result<(), CertificateError> {
        let roots = parse_all(roots);
        let intermediates = parse_all(intermediates);
        self.check_usable(now)?;
        // A self-signed certificate is its own root, whatever it says of signing others.
        if roots.iter().any(|root| root.signed == self.signed) {
            return Ok(());
        }

        let mut current = self;
        for below in 0..=MOST_INTERMEDIATES {
            let is_issuer = |issuer: &&Certificate<'_>| {
                issuer.may_issue(below)
                    && current.is_issued_by(issuer, algorithms)
                    && issuer.check_usable(now).is_ok()
            };
            if roots.iter().any(|root| is_issuer(&root)) {
                return Ok(());
            }
            // Version 1 cannot say that it is an authority, so only a root may have it.
            let mut authorities = intermediates.iter().filter(|sent| sent.is_authority());
            match authorities.find(is_issuer) {
                Some(issuer) => current = issuer,
                None => break,
            }
        }
        Err(CertificateError::UnknownIssuer)
    }

    pub(super) fn check_dates(&self, now: UnixTime) -> Result<(), CertificateError> {
        let validity = &self.fields().validity;
        if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet);
        }
        if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired);
        }
        Ok(())
    }

    fn check_usable(&self, now: UnixTime) -> Result<(), CertificateError> {
        self.check_dates(now)?;

        let understood = [
            BasicConstraints::OID,
            ExtendedKeyUsage::OID,
            KeyUsage::OID,
            SubjectAltName::OID,
        ];
        for extension in self.fields().extensions.iter().flatten() {
            let must_be_checked = extension.critical || extension.extn_id == NameConstraints::OID;
            if must_be_checked && !understood.contains(&extension.extn_id) {
                return Err(CertificateError::UnhandledCriticalExtension);
            }
        }

        match self.extension()? {
            Some(ExtendedKeyUsage(purposes)) if !purposes.contains(&ID_KP_SERVER_AUTH) => {
                Err(CertificateError::InvalidPurpose)
            }
            _ => Ok(()),
        }
    }

    /// Whether it may sign a chain that has this many intermediates below it.
    fn may_issue(&self, below: u8) -> bool {
        let may_sign = self
            .extension::<KeyUsage>()
            .is_ok_and(|usage| usage.is_none_or(|usage| usage.key_cert_sign()));
        let may_head = match self.extension::<BasicConstraints>() {
            Ok(Some(basic)) => {
                basic.ca && basic.path_len_constraint.is_none_or(|most| below <= most)
            }
            Ok(None) => self.is_version_1() && self.fields().issuer == self.fields().subject,
            Err(_) => false,
        };
        may_sign && may_head
    }

    fn is_issued_by(&self, issuer: &Certificate<'_>, algorithms: Algorithms) -> bool {
        let signature = self.whole.signature.raw_bytes();
        self.fields().issuer == issuer.fields().subject
            && algorithms.iter().any(|algorithm| {
                is_same(&self.fields().signature, &algorithm.signature_alg_id())
                    && issuer.has_signed(self.signed, signature, *algorithm)
            })
    }

    fn extension<'s, T>(&'s self) -> Result<Option<T>, CertificateError>
    where
        T: Decode<'s> + AssociatedOid,
    {
        let found = self.fields().get().map_err(bad_encoding)?;
        Ok(found.map(|(_is_critical, extension)| extension))
    }

    fn fields(&self) -> &TbsCertificate {
        &self.whole.tbs_certificate
    }
}

fn parse_all<'a>(list: &'a [CertificateDer<'_>]) -> Vec<Certificate<'a>> {
    list.iter()
        .filter_map(|bytes| Certificate::parse(bytes).ok())
        .collect()
}

/// `*.example.org` covers `db.example.org`, and not `a.db.example.org`.
fn covers(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => domain.eq_ignore_ascii_case(rest),
        _ => name.eq_ignore_ascii_case(host),
    }
}

/// rustls knows an algorithm by the contents of its identifier.
fn is_same(identifier: &AlgorithmIdentifierOwned, contents: &[u8]) -> bool {
    let mut encoded = Vec::new();
    identifier.encode_value(&mut encoded).is_ok() && encoded == contents
}

fn bad_encoding(_: der::Error) -> CertificateError {
    CertificateError::BadEncoding
}
