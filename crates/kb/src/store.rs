//! The container: a file of byte ranges that opens in constant time and never hands out a damaged byte.
//!
//! ```text
//! magic, format number | data | a hash of each 64 KiB of data | footer | data length | content hash
//! ```
//!
//! The content hash covers all that follows the data, and so, through the block hashes, the data. A block is checked
//! when it is first read.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    ops::Range,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use memmap2::Mmap;

use crate::KbError;

const MAGIC: &[u8; 12] = b"dateline-kb\n";
pub(crate) const FORMAT: u32 = 1;
const HEAD: usize = MAGIC.len() + size_of::<u32>();
const BLOCK: usize = 1 << 16;
const HASH: usize = blake3::OUT_LEN;
/// A file up to this size is checked whole on opening, so that damage shows before any work is done.
const CHECKED_ON_OPENING: usize = 64 << 20;

pub(crate) struct Store {
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    origin: String,
    data_end: usize,
    footer: Range<usize>,
    hash: blake3::Hash,
    checked: Vec<AtomicBool>,
}

impl Store {
    pub fn map(path: &Path) -> Result<Self, KbError> {
        let file = File::open(path).map_err(KbError::io(path))?;
        // SAFETY: a knowledge base is never written in place. A build renames a new file over it.
        let map = unsafe { Mmap::map(&file) }.map_err(KbError::io(path))?;
        Self::new(map, path.display().to_string())
    }

    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static, origin: String) -> Result<Self, KbError> {
        let all = bytes.as_ref();
        let damaged = |cause: &str| KbError::Damaged { origin: origin.clone(), cause: cause.to_owned() };
        let format = all.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk);
        let found = u32::from_le_bytes(*format.ok_or_else(|| damaged("it does not start as one does"))?);
        if found != FORMAT {
            return Err(KbError::Format { origin, found });
        }
        let (data_end, footer, hash) =
            read_tail(all).ok_or_else(|| damaged("it is cut short, or its end was changed"))?;
        let checked = (0..data_end.div_ceil(BLOCK)).map(|_| AtomicBool::new(false)).collect();
        let store = Self { bytes: Box::new(bytes), origin, data_end, footer, hash, checked };
        if store.size() <= CHECKED_ON_OPENING {
            store.verify()?;
        }
        Ok(store)
    }

    fn raw(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    pub fn size(&self) -> usize {
        self.raw().len()
    }

    pub fn hash(&self) -> blake3::Hash {
        self.hash
    }

    pub fn footer(&self) -> &[u8] {
        &self.raw()[self.footer.clone()]
    }

    /// The data at `range`, counted from the start of the file.
    pub fn read(&self, range: Range<usize>) -> Result<&[u8], KbError> {
        let bytes = self.unchecked(range.clone())?;
        self.check(range).map(|()| bytes)
    }

    /// The data at `range`, of which the caller must [`Self::check`] each part that it reads.
    pub fn unchecked(&self, range: Range<usize>) -> Result<&[u8], KbError> {
        self.raw()[..self.data_end].get(range).ok_or_else(|| self.damaged("an entry points outside the file"))
    }

    /// `range` must lie in the data.
    pub fn check(&self, range: Range<usize>) -> Result<(), KbError> {
        for block in range.start / BLOCK..range.end.div_ceil(BLOCK) {
            if !self.checked[block].load(Ordering::Relaxed) {
                let (data, hashes) = self.raw().split_at(self.data_end);
                let (start, end) = (block * BLOCK, data.len().min((block + 1) * BLOCK));
                if blake3::hash(&data[start..end]) != hashes[block * HASH..][..HASH] {
                    return Err(self.damaged(format_args!("bytes {start} to {end} do not match their checksum")));
                }
                self.checked[block].store(true, Ordering::Relaxed);
            }
        }
        Ok(())
    }

    pub fn verify(&self) -> Result<(), KbError> {
        self.read(0..self.data_end).map(drop)
    }

    pub fn damaged(&self, cause: impl ToString) -> KbError {
        KbError::Damaged { origin: self.origin.clone(), cause: cause.to_string() }
    }
}

/// Returns the end of the data, the place of the footer and the content hash, if the hash holds.
fn read_tail(file: &[u8]) -> Option<(usize, Range<usize>, blake3::Hash)> {
    let (hashed, hash) = file.split_last_chunk::<HASH>()?;
    let (before_length, length) = hashed.split_last_chunk()?;
    let data_end = usize::try_from(u64::from_le_bytes(*length)).ok()?;
    let footer = data_end.checked_add(data_end.div_ceil(BLOCK) * HASH)?..before_length.len();
    let hash = blake3::Hash::from_bytes(*hash);
    (data_end >= HEAD && !footer.is_empty() && blake3::hash(&hashed[data_end..]) == hash)
        .then_some((data_end, footer, hash))
}

/// Writes a store front to back, holding one block at a time.
pub(crate) struct StoreWriter<W> {
    output: W,
    block: Vec<u8>,
    hashes: Vec<u8>,
    position: usize,
}

impl<W: Write> StoreWriter<W> {
    pub fn new(output: W) -> Self {
        Self { output, block: [&MAGIC[..], &FORMAT.to_le_bytes()].concat(), hashes: Vec::new(), position: HEAD }
    }

    /// Returns the range that [`Store::read`] takes to give the bytes back.
    pub fn append(&mut self, mut bytes: &[u8]) -> io::Result<Range<usize>> {
        let range = self.position..self.position + bytes.len();
        while !bytes.is_empty() {
            if self.block.len() == BLOCK {
                self.end_block()?;
            }
            let (now, later) = bytes.split_at(bytes.len().min(BLOCK - self.block.len()));
            self.block.extend(now);
            bytes = later;
        }
        self.position = range.end;
        Ok(range)
    }

    /// Appends all of a file, from its start.
    pub fn append_file(&mut self, mut file: File) -> io::Result<Range<usize>> {
        file.rewind()?;
        let (start, mut block) = (self.position, vec![0; BLOCK]);
        while let length @ 1.. = file.read(&mut block)? {
            self.append(&block[..length])?;
        }
        Ok(start..self.position)
    }

    fn end_block(&mut self) -> io::Result<()> {
        self.hashes.extend(blake3::hash(&self.block).as_bytes());
        self.output.write_all(&self.block)?;
        self.block.clear();
        Ok(())
    }

    pub fn finish(mut self, footer: &[u8]) -> io::Result<()> {
        self.end_block()?;
        let tail = [&self.hashes, footer, &(self.position as u64).to_le_bytes()].concat();
        self.output.write_all(&tail)?;
        self.output.write_all(blake3::hash(&tail).as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_store_opens_unread_and_refuses_only_its_damaged_block() {
        let mut file = Vec::new();
        let mut writer = StoreWriter::new(&mut file);
        let first = writer.append(b"first").unwrap();
        writer.append(&vec![0; CHECKED_ON_OPENING]).unwrap();
        let last = writer.append(b"last").unwrap();
        writer.finish(b"footer").unwrap();
        file[last.start] ^= 1;

        let store = Store::new(file, "big".to_owned()).unwrap();

        assert_eq!((store.footer(), store.read(first).unwrap()), (&b"footer"[..], &b"first"[..]));
        assert!(matches!(store.read(last), Err(KbError::Damaged { .. })));
        assert!(matches!(store.verify(), Err(KbError::Damaged { .. })));
    }
}
