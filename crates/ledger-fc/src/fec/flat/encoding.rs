//! A file may be UTF-8 or ISO 8859-15. Only the whole of it can show that it is neither.

use gate_core::say;

use crate::fec::{
    cell::is_windows_only,
    faults::{Fault, Faults, Line},
    rules::Kind,
    stream,
};

/// The first line that rules out each encoding.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Evidence {
    not_utf8: Option<Line>,
    not_latin9: Option<Line>,
}

impl Evidence {
    pub(super) fn of(text: &[u8]) -> Self {
        let line_of =
            |offset: usize| stream::lines(text.get(..=offset).unwrap_or(text)).count() as Line;
        // Without an early exit inside a block, the compiler tests many bytes at once.
        let holds_one = |block: &[u8]| {
            block
                .iter()
                .fold(false, |found, byte| found | is_windows_only(*byte))
        };
        let windows_only = if text.chunks(1024).any(holds_one) {
            text.iter().copied().position(is_windows_only)
        } else {
            None
        };
        let utf8_error = simdutf8::compat::from_utf8(text).err();
        Self {
            not_utf8: utf8_error.map(|error| line_of(error.valid_up_to())),
            not_latin9: windows_only.map(line_of),
        }
    }

    pub(super) fn extend(&mut self, later: Self, lines_before: Line) {
        self.not_utf8 = self
            .not_utf8
            .or(later.not_utf8.map(|line| lines_before + line));
        self.not_latin9 = self
            .not_latin9
            .or(later.not_latin9.map(|line| lines_before + line));
    }

    pub(super) fn report(self, faults: &mut Faults) {
        let (Some(not_utf8), Some(not_latin9)) = (self.not_utf8, self.not_latin9) else {
            return;
        };
        faults.raise(Kind::Encoding, |lang| {
            let message = if not_latin9 < not_utf8 {
                say!(
                    lang,
                    "the file is UTF-8 up to this line, which is not",
                    "le fichier est en UTF-8 jusqu'à cette ligne, qui ne l'est pas"
                )
            } else {
                say!(
                    lang,
                    "the file is encoded in Windows-1252: this line has a character, such as € \
                     or ’, at a code that ISO 8859-15 lacks",
                    "le fichier est codé en Windows-1252 : cette ligne a un caractère, tel que € \
                     ou ’, dont le code n'existe pas en ISO 8859-15"
                )
            };
            Fault::new(message).at(not_utf8.max(not_latin9), None)
        });
    }
}
