//! A set of ids that lives in a temporary file, so that memory does not grow with the number of documents.

use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

const BUCKETS: usize = 1 << 19;
/// A set this small stays in memory.
const SPOOL_BYTES: usize = 1 << 20;
/// A record is the place of the one before it in its bucket, the id's hash, the note's length, and the note.
const HEAD_BYTES: usize = 8 + 16 + 8;

pub struct IdSet {
    /// For each bucket, one more than the place of its last record, or 0.
    buckets: Vec<u64>,
    records: SpooledTempFile,
}

impl Default for IdSet {
    fn default() -> Self {
        Self { buckets: Vec::new(), records: SpooledTempFile::new(SPOOL_BYTES) }
    }
}

impl IdSet {
    pub fn insert(&mut self, id: &str, note: &str) -> io::Result<()> {
        if self.buckets.is_empty() {
            self.buckets = vec![0; BUCKETS];
        }
        let (bucket, hash) = locate(id);
        let place = self.records.seek(SeekFrom::End(0))?;
        let (earlier, length) = (self.buckets[bucket].to_le_bytes(), (note.len() as u64).to_le_bytes());
        self.records.write_all(&[&earlier[..], &hash, &length, note.as_bytes()].concat())?;
        self.buckets[bucket] = place + 1;
        Ok(())
    }

    /// The note that the id was inserted with.
    pub fn get(&mut self, id: &str) -> io::Result<Option<String>> {
        let (bucket, hash) = locate(id);
        let mut next = self.buckets.get(bucket).copied().unwrap_or(0);
        while let Some(place) = next.checked_sub(1) {
            let mut head = [0; HEAD_BYTES];
            self.records.seek(SeekFrom::Start(place))?;
            self.records.read_exact(&mut head)?;
            let (numbers, _) = head.as_chunks();
            if head[8..24] == hash {
                return io::read_to_string(Read::take(&mut self.records, u64::from_le_bytes(numbers[3]))).map(Some);
            }
            next = u64::from_le_bytes(numbers[0]);
        }
        Ok(None)
    }
}

fn locate(id: &str) -> (usize, [u8; 16]) {
    let hash = blake3::hash(id.as_bytes());
    let (halves, _) = hash.as_bytes().as_chunks();
    ((u128::from_le_bytes(halves[0]) % BUCKETS as u128) as usize, halves[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_too_large_for_memory_keeps_every_id_with_its_note() {
        let mut set = IdSet::default();
        for number in 0..30_000 {
            set.insert(&format!("id{number}"), &format!("file {number}")).unwrap();
        }

        assert!(set.records.is_rolled());
        for number in 0..31_000 {
            assert_eq!(set.get(&format!("id{number}")).unwrap(), (number < 30_000).then(|| format!("file {number}")));
        }
    }
}
