//! Values by name, found from borrowed bytes with no allocation.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::{HashTable, hash_table::Entry};
use smallvec::SmallVec;

/// Most codes fit without a heap allocation.
pub(super) type Bytes = SmallVec<[u8; 16]>;

/// A name is some bytes under a parent, which is the id of another name, or 0.
pub(super) struct Named<T> {
    /// The order of first appearance, from 0.
    pub(super) id: u32,
    pub(super) parent: u32,
    pub(super) name: Bytes,
    pub(super) value: T,
}

pub(super) struct Names<T> {
    table: HashTable<Named<T>>,
    hasher: RandomState,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self {
            table: HashTable::new(),
            hasher: RandomState::default(),
        }
    }
}

impl<T> Names<T> {
    #[inline]
    pub(super) fn hash(&self, parent: u32, name: &[u8]) -> u64 {
        hash(&self.hasher, parent, name)
    }

    #[inline]
    pub(super) fn entry(&mut self, hash: u64, parent: u32, name: &[u8]) -> Entry<'_, Named<T>> {
        let rehash = |known: &Named<T>| self::hash(&self.hasher, known.parent, &known.name);
        self.table.entry(
            hash,
            |known| known.parent == parent && same(&known.name, name),
            rehash,
        )
    }

    #[inline]
    pub(super) fn get_or_add(&mut self, parent: u32, name: &[u8]) -> &mut Named<T>
    where
        T: Default,
    {
        let id = self.table.len() as u32;
        let hash = self.hash(parent, name);
        self.entry(hash, parent, name)
            .or_insert_with(|| Named {
                id,
                parent,
                name: Bytes::from_slice(name),
                value: T::default(),
            })
            .into_mut()
    }

    /// Every name, at the index of its id if none was removed.
    pub(super) fn by_id(&self) -> Vec<&Named<T>> {
        let mut all: Vec<&Named<T>> = self.table.iter().collect();
        all.sort_unstable_by_key(|named| named.id);
        all
    }
}

#[inline]
pub(super) fn hash(hasher: &RandomState, parent: u32, name: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write_u32(parent);
    hasher.write(name);
    hasher.finish()
}

/// Equality of short texts, without the call that `==` makes. Two overlapping loads cover any
/// length: the first four and the last four bytes cover five to seven.
#[inline]
pub(super) fn same(left: &[u8], right: &[u8]) -> bool {
    fn ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk()
            && left.last_chunk::<N>() == right.last_chunk()
    }
    left.len() == right.len()
        && match left.len() {
            0..2 => left.first() == right.first(),
            2..4 => ends::<2>(left, right),
            4..8 => ends::<4>(left, right),
            8..16 => ends::<8>(left, right),
            16..32 => ends::<16>(left, right),
            _ => left == right,
        }
}
