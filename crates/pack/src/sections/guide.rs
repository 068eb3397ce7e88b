//! What a reader with nothing else needs: how to verify the folder, and what its words mean.

use gate_core::{Lang, say};

use super::{Contents, journal};
use crate::{
    FORMAT,
    page::{Section, Style::*, Table},
    words,
};

const POWERSHELL: &str = "Get-Content SHA256SUMS | ForEach-Object { $sum, $file = $_ -split '\\s+'; \
    \"$file $((Get-FileHash $file).Hash -eq $sum)\" }";

pub(super) fn verifying(lang: Lang) -> Section {
    let mut section = Section::new(
        "verify",
        lang.pick("Verifying this pack", "Vérifier ce dossier"),
    );
    section.text(Plain.of(lang.pick(
        "The file SHA256SUMS lists the fingerprint of every other file. Open a terminal in this folder, and run the \
         first command: every line must end in OK, or True. A file that it does not name was added later.",
        "Le fichier SHA256SUMS donne l'empreinte de chacun des autres fichiers. Ouvrez un terminal dans ce dossier et \
         lancez la première commande\u{a0}: chaque ligne doit finir par OK, Réussi ou True. Un fichier qu'elle ne cite \
         pas a été ajouté après coup.",
    )));
    section.text(Plain.of(lang.pick(
        "Someone who changed a file could change that list too. So ask the firm for the pack's own fingerprint, by \
         another channel than the one that brought you this folder. The second command must print the same.",
        "Qui modifierait un fichier pourrait aussi modifier cette liste. Demandez donc à l'entreprise l'empreinte du \
         dossier lui-même, par un autre canal que celui qui vous l'a apporté. La seconde commande doit \
         afficher la même.",
    )));
    let commands = [
        [
            "Windows (PowerShell)",
            POWERSHELL,
            "Get-FileHash SHA256SUMS",
        ],
        [
            "macOS",
            "shasum -a 256 -c SHA256SUMS",
            "shasum -a 256 SHA256SUMS",
        ],
        ["Linux", "sha256sum -c SHA256SUMS", "sha256sum SHA256SUMS"],
    ];
    let rows = commands.map(|[system, first, second]| {
        [Short.of(system), Code.of(first), Code.of(second)].map(Into::into)
    });
    section.table(
        "",
        Table::new(
            lang.pick(
                "System|1. The files|2. The list",
                "Système|1. Les fichiers|2. La liste",
            ),
            rows,
        ),
    );
    let chained = say!(
        lang,
        "The exact records. In each line, “hash” is the SHA-256 of the 32 bytes of “previous”, followed by “record”.",
        "Les lignes exactes. Dans chacune, «\u{a0}hash\u{a0}» est le SHA-256 des 32 octets de «\u{a0}previous\u{a0}», \
         suivis de «\u{a0}record\u{a0}»."
    );
    let sheet = |english, french| {
        words::pair(
            lang.pick("For a spreadsheet", "Pour un tableur"),
            lang.pick(english, french),
            lang,
        )
    };
    let files = [
        (
            "summary.md",
            say!(lang, "A short summary.", "Un court résumé."),
        ),
        ("tables/invoices.csv", sheet("invoices.", "factures.")),
        ("tables/payments.csv", sheet("payments.", "règlements.")),
        ("tables/gaps.csv", sheet("gaps.", "lacunes.")),
        ("tables/checks.csv", sheet("checks.", "contrôles.")),
        ("tables/approvals.csv", sheet("approvals.", "approbations.")),
        ("tables/snapshots.csv", sheet("snapshots.", "instantanés.")),
        (
            journal::PAGE,
            say!(
                lang,
                "The journal, to be read.",
                "Le journal, sous forme lisible."
            ),
        ),
        (journal::RECORDS, chained),
        (
            "pack.json",
            say!(
                lang,
                "The pack's description, in format {FORMAT}.",
                "La description du dossier, au format {FORMAT}."
            ),
        ),
    ];
    let rows = files.map(|(path, what)| [Short.of(path).to(path).into(), Plain.of(what).into()]);
    section.table(
        lang.pick("The other files", "Les autres fichiers"),
        Table::new(lang.pick("File|Content", "Fichier|Contenu"), rows),
    );
    section
}

pub(super) fn terms(pack: &Contents<'_>) -> Section {
    let mut section = Section::new("terms", pack.lang.pick("Terms", "Lexique"));
    let rows = words::terms(pack.lang)
        .map(|(term, meaning)| [Strong.of(term).into(), Plain.of(meaning).into()]);
    section.table(
        "",
        Table::new(pack.lang.pick("Term|Meaning", "Terme|Sens"), rows),
    );
    section
}
