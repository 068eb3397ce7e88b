use std::ops::{BitAnd, BitOr, Sub};

use super::Regime;

macro_rules! fields {
    ($($field:ident)*) => {
        /// The fields that the law names, in its order. Montant and Sens may stand in place of
        /// Debit and Credit.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Field { $($field),* }

        impl Field {
            pub(super) const ALL: [Self; FIELDS] = [$(Self::$field),*];

            pub(super) const fn name(self) -> &'static str {
                match self { $(Self::$field => stringify!($field)),* }
            }
        }
    };
}

pub(super) const FIELDS: usize = 24;

fields! {
    JournalCode JournalLib EcritureNum EcritureDate CompteNum CompteLib CompAuxNum CompAuxLib
    PieceRef PieceDate EcritureLib Debit Credit EcritureLet DateLet ValidDate Montantdevise Idevise
    DateRglt ModeRglt NatOp IdClient
    Montant Sens
}

use Field::*;

impl Field {
    /// The field that a header's cell names, in any letter case, and with `é` for `e`.
    pub(super) fn named(name: &str) -> Option<Self> {
        // Test Compta Demat takes no other accent, so this is not general folding.
        let name = name.replace(['é', 'É'], "e");
        Self::ALL
            .into_iter()
            .find(|field| field.name().eq_ignore_ascii_case(&name))
    }
}

/// A value for each field.
#[derive(Debug, Clone, Copy)]
pub(super) struct PerField<T>(pub(super) [T; FIELDS]);

impl<T> std::ops::Index<Field> for PerField<T> {
    type Output = T;

    #[expect(clippy::indexing_slicing, reason = "there is one slot per variant")]
    fn index(&self, field: Field) -> &T {
        &self.0[field as usize]
    }
}

impl<T> std::ops::IndexMut<Field> for PerField<T> {
    #[expect(clippy::indexing_slicing, reason = "there is one slot per variant")]
    fn index_mut(&mut self, field: Field) -> &mut T {
        &mut self.0[field as usize]
    }
}

/// A set of fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Fields(u32);

impl Fields {
    pub(super) const fn of(mut fields: &[Field]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = fields {
            bits |= 1 << *first as u32;
            fields = rest;
        }
        Self(bits)
    }

    pub(super) fn has(self, field: Field) -> bool {
        self.0 & 1 << field as u32 != 0
    }

    pub(super) fn add_if(&mut self, field: Field, condition: bool) {
        self.0 |= u32::from(condition) << field as u32;
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn iter(mut self) -> impl Iterator<Item = Field> {
        std::iter::from_fn(move || {
            let lowest = *Field::ALL.get(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }
}

impl BitOr for Fields {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Fields {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Fields {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl Regime {
    /// The first columns of a flat file, in order.
    pub(super) fn columns(self, by_sens: bool) -> impl Iterator<Item = Field> + Clone {
        let count = match self {
            Self::Bic | Self::Com => 18,
            Self::Bat => 21,
            Self::Bnct => 22,
        };
        Field::ALL
            .into_iter()
            .take(count)
            .map(move |field| match field {
                Debit if by_sens => Montant,
                Credit if by_sens => Sens,
                field => field,
            })
    }

    /// The fields that the law does not let be blank, where the file has them.
    pub(super) fn required(self) -> Fields {
        let always = Fields::of(&[
            EcritureNum,
            EcritureDate,
            CompteLib,
            PieceRef,
            PieceDate,
            EcritureLib,
            ValidDate,
            Sens,
        ]);
        match self {
            Self::Bic => always | Fields::of(&[JournalCode, JournalLib, CompteNum]),
            Self::Com => always,
            Self::Bat | Self::Bnct => always | Fields::of(&[DateRglt, ModeRglt]),
        }
    }
}

impl FromIterator<Field> for Fields {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Self {
        let mut set = Self::default();
        for field in fields {
            set.add_if(field, true);
        }
        set
    }
}
