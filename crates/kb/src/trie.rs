//! An FST in a store. The `fst` crate panics on damaged bytes, so each node is checked before it is read.

use std::ops::Range;

use fst::raw::{CompiledAddr, Fst, Node, Output};

use crate::{KbError, store::Store};

/// No node is longer: 256 transitions of 18 bytes, and a header. Nor are an FST's own header and footer.
const LONGEST_NODE: usize = 4700;

pub(crate) struct Trie<'a> {
    store: &'a Store,
    start: usize,
    fst: Fst<&'a [u8]>,
    root: CompiledAddr,
}

impl<'a> Trie<'a> {
    pub fn new(store: &'a Store, range: Range<usize>) -> Result<Self, KbError> {
        let bytes = store.unchecked(range.clone())?;
        store.check(range.start..range.end.min(range.start + LONGEST_NODE))?;
        // The root is the last node before the footer.
        store.check(range.end.saturating_sub(2 * LONGEST_NODE).max(range.start)..range.end)?;
        let fst = Fst::new(bytes).map_err(|error| store.damaged(error))?;
        Ok(Self { store, start: range.start, root: fst.root().addr(), fst })
    }

    pub fn root(&self) -> Result<Node<'_>, KbError> {
        self.node(self.root)
    }

    /// A node ends at its address, and is read backwards.
    pub fn node(&self, address: CompiledAddr) -> Result<Node<'_>, KbError> {
        self.store.check(self.start + address.saturating_sub(LONGEST_NODE)..self.start + address + 1)?;
        Ok(self.fst.node(address))
    }

    pub fn get(&self, key: &str) -> Result<Option<u64>, KbError> {
        let (mut node, mut value) = (self.root()?, Output::zero());
        for letter in key.bytes() {
            let Some(next) = node.find_input(letter).map(|position| node.transition(position)) else { return Ok(None) };
            (node, value) = (self.node(next.addr)?, value.cat(next.out));
        }
        Ok(node.is_final().then(|| value.cat(node.final_output()).value()))
    }
}
