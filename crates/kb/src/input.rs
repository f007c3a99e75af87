//! Opens a source as UTF-8 text, whether it is plain, gzipped or bzipped.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use bzip2::bufread::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::KbError;

const BUFFER: usize = 1 << 16;

pub(crate) fn open(path: &Path) -> Result<impl BufRead + Send + use<>, KbError> {
    let open = || -> io::Result<Box<dyn Read + Send>> {
        let mut file = BufReader::with_capacity(BUFFER, File::open(path)?);
        Ok(match file.fill_buf()? {
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
            [b'B', b'Z', b'h', ..] => Box::new(MultiBzDecoder::new(file)),
            _ => Box::new(file),
        })
    };
    let bytes = open().map_err(KbError::io(path))?;
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(BufReader::with_capacity(BUFFER, text))
}
