//! The card of files to approve. It is worked out from the stored bytes each time that it is shown,
//! so it holds no words that the files' author supplied in their place.

use gate_card::{
    ApprovalCard, Describer, DraftInput, OwnChecks, WordedDraft, WordedOperation, file_name,
};
use gate_core::{Artifact, Context, GateError, Lang, Scope, log::Query, say};
use gate_events::{
    approvals::ShownArtifact,
    checks::{CHECKED, CheckedArtifact},
};

use crate::Engine;

const PAGE: usize = 256;
const LARGEST_DRAFT: u64 = 16 << 20;
/// How many sets of books are read, to see that they word a draft alike.
const MOST_REFERENCES: usize = 8;

impl Engine {
    /// What a person should see of these files: the session's checks of those very bytes, and each
    /// draft among them in words.
    pub async fn approval_card(
        &self,
        session: &str,
        files: &[ShownArtifact],
        lang: Lang,
    ) -> Result<ApprovalCard, GateError> {
        if files.is_empty() {
            return Ok(ApprovalCard::default());
        }
        let mut scope = Scope::default();
        scope.lang = lang;
        let describers = self.registry().describers();

        let mut checks = self.own_checks(session, files).await?;
        for check in checks.in_other_language(lang) {
            let reworded = self.illustrated_check(session, check.seq, lang).await?;
            check.checked.outcome.findings = reworded.outcome.findings;
        }

        let mut writer = CardWriter {
            engine: self,
            cx: self.reader().with_scope(scope),
            lang,
            checks: &checks,
            card: ApprovalCard::default(),
        };
        for file in files {
            for describer in describers {
                writer.add_draft(file, *describer).await?;
            }
        }

        let mut card = writer.card;
        card.checks = checks.shown(describers, lang);
        card.has_failed_check = card.checks.iter().any(|check| !check.verdict.proceeds());
        if card.checks.is_empty() && card.cautions.is_empty() {
            card.cautions.push(say!(
                lang,
                "These files have no check of their own in this session.",
                "Ces fichiers n'ont aucun contrôle propre dans cette session."
            ));
        }
        Ok(card)
    }

    async fn own_checks(
        &self,
        session: &str,
        files: &[ShownArtifact],
    ) -> Result<OwnChecks, GateError> {
        let mut checks = OwnChecks::of(files);
        let mut after = 0;
        loop {
            let query = Query::stream(session).key(CHECKED).after(after).limit(PAGE);
            let page = self.log()?.events(&query).await?;
            if page.is_empty() {
                return Ok(checks);
            }
            for stored in page {
                after = stored.seq;
                checks.offer(stored)?;
            }
        }
    }
}

struct CardWriter<'a> {
    engine: &'a Engine,
    cx: Context,
    lang: Lang,
    checks: &'a OwnChecks,
    card: ApprovalCard,
}

impl CardWriter<'_> {
    /// Adds the file in words, if it is this describer's kind of draft.
    async fn add_draft(
        &mut self,
        file: &ShownArtifact,
        describer: Describer,
    ) -> Result<(), GateError> {
        let name = file_name(&file.name);
        if self.checks.of_draft(&describer, file.sha256).is_empty()
            && !self.is_recognized(file, describer).await?
        {
            return Ok(());
        }

        self.note_missing_checks(file, &describer);
        match self.word(file, describer).await {
            Ok(draft) => self.card.drafts.push(draft),
            Err(why) => self.card.cautions.push(say!(
                self.lang,
                "{name} cannot be put into words, so read the file itself: {why}",
                "{name} ne peut être mis en mots, lisez donc le fichier lui-même : {why}"
            )),
        }
        Ok(())
    }

    async fn is_recognized(
        &self,
        file: &ShownArtifact,
        describer: Describer,
    ) -> Result<bool, GateError> {
        if file.bytes > LARGEST_DRAFT {
            return Ok(false);
        }
        let Some(stored) = self.engine.open_artifact(file.sha256, &file.name).await? else {
            return Ok(false);
        };
        self.cx
            .blocking(move |_| Ok((describer.recognizes)(&stored)))
            .await
    }

    fn note_missing_checks(&mut self, file: &ShownArtifact, describer: &Describer) {
        let name = file_name(&file.name);
        let made = self.checks.of_draft(describer, file.sha256);
        if made.is_empty() {
            self.card.cautions.push(say!(
                self.lang,
                "{name} has no check of its own in this session.",
                "{name} n'a aucun contrôle propre dans cette session."
            ));
            return;
        }

        let mut missing = Vec::new();
        for (gate, title) in describer.checks {
            if !made.iter().any(|check| check.checked.gate == *gate) {
                missing.push(title.get(self.lang));
            }
        }
        if !missing.is_empty() {
            self.card.cautions.push(say!(
                self.lang,
                "Not run on {name}: {}.",
                "Non effectué sur {name} : {}.",
                missing.join(", ")
            ));
        }
    }

    async fn word(
        &mut self,
        file: &ShownArtifact,
        describer: Describer,
    ) -> Result<WordedDraft, GateError> {
        let lang = self.lang;
        let name = file_name(&file.name).to_owned();
        if file.bytes > LARGEST_DRAFT {
            let why = say!(lang, "it is over 16 MiB", "il dépasse 16 Mio");
            return Err(GateError::Limit(why));
        }
        let stored = self.engine.open_artifact(file.sha256, &name).await?;
        let bare = DraftInput {
            draft: stored.ok_or_else(|| self.not_stored(&name))?,
            books: None,
            profile: None,
            anchors: self.checks.anchors(&describer, file.sha256, lang),
        };

        let checks = self.checks;
        let references = checks.references(&describer, file.sha256);
        let (operations, used) = match self.agreed(&bare, &references, describer).await {
            Ok(Some(operations)) => (operations, references.first().copied()),
            Ok(None) => (self.describe(bare, describer).await?, None),
            Err(why) => {
                let operations = self.describe(bare, describer).await?;
                self.card.cautions.push(say!(
                    lang,
                    "The ids in {name} are not named: {why}",
                    "Les identifiants de {name} ne sont pas nommés : {why}"
                ));
                (operations, None)
            }
        };
        Ok(WordedDraft {
            name,
            sha256: file.sha256,
            notes: reference_notes(used.unwrap_or_default(), lang),
            operations,
        })
    }

    /// The draft in words, if all the books that its checks read give the same. One more check, on
    /// books made for the purpose, then cannot give a supplier another's name.
    async fn agreed(
        &self,
        bare: &DraftInput,
        references: &[[Option<&CheckedArtifact>; 2]],
        describer: Describer,
    ) -> Result<Option<Vec<WordedOperation>>, GateError> {
        let disagreement = || {
            GateError::Input(say!(
                self.lang,
                "its checks read books or profiles that differ",
                "ses contrôles ont lu des comptes ou des profils qui diffèrent"
            ))
        };
        if references.len() > MOST_REFERENCES {
            return Err(disagreement());
        }

        let mut agreed: Option<Vec<WordedOperation>> = None;
        for [books, profile] in references {
            let input = DraftInput {
                books: self.open(*books).await?,
                profile: self.open(*profile).await?,
                ..bare.clone()
            };
            let operations = self.describe(input, describer).await?;
            if agreed.as_ref().is_some_and(|others| *others != operations) {
                return Err(disagreement());
            }
            agreed = Some(operations);
        }
        Ok(agreed)
    }

    async fn describe(
        &self,
        input: DraftInput,
        describer: Describer,
    ) -> Result<Vec<WordedOperation>, GateError> {
        self.cx
            .blocking(move |cx| (describer.describe)(&input, cx))
            .await
    }

    async fn open(&self, file: Option<&CheckedArtifact>) -> Result<Option<Artifact>, GateError> {
        let Some(file) = file else {
            return Ok(None);
        };
        let name = file_name(&file.name);
        let stored = self.engine.open_artifact(file.digest, name).await?;
        stored.ok_or_else(|| self.not_stored(name)).map(Some)
    }

    fn not_stored(&self, name: &str) -> GateError {
        GateError::NotFound(say!(
            self.lang,
            "the log does not hold {name}",
            "le journal ne contient pas {name}"
        ))
    }
}

fn reference_notes([books, profile]: [Option<&CheckedArtifact>; 2], lang: Lang) -> Vec<String> {
    let identity = |file: &CheckedArtifact| {
        format!(
            "{} (sha256 {})",
            file_name(&file.name),
            file.digest.short(12)
        )
    };

    let mut notes = vec![match books.map(identity) {
        Some(books) => say!(
            lang,
            "Names and the currency come from {books}.",
            "Les noms et la devise viennent de {books}."
        ),
        None => say!(
            lang,
            "Names and the currency need books that an operator has checked this draft against.",
            "Les noms et la devise demandent des comptes sur lesquels un opérateur a contrôlé ce projet."
        ),
    }];
    if let Some(profile) = profile.map(identity) {
        notes.push(say!(
            lang,
            "The operations are read with the profile {profile}.",
            "Les opérations sont lues avec le profil {profile}."
        ));
    }
    notes
}
