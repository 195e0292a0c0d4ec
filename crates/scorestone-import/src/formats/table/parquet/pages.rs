//! The pages of one column, each weighed before the library unpacks it. The library allocates whatever a page's
//! header asks for.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use parquet::basic::Compression;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::base::MAX_RESULT_BYTES;

/// What a value takes in memory besides its page, where all of a page's may be unpacked at once, and elsewhere.
const UNPACKED_VALUE_BYTES: u64 = 36;
const STREAMED_VALUE_BYTES: u64 = 8;

/// The kinds of page.
const DATA: u64 = 0;
const DICTIONARY: u64 = 2;
const DATA_V2: u64 = 3;

/// In Thrift's compact encoding: the next field, which is a 32-bit number.
const NEXT_NUMBER: u8 = 0x15;

/// The memory that the pages of a row group take.
#[derive(Default)]
pub(super) struct Budget {
    /// Each column's dictionary and its largest page so far.
    held: AtomicU64,
    /// The pages that were loaded for the current row.
    of_row: AtomicU64,
}

impl Budget {
    pub(super) fn start_row(&self) {
        self.of_row.store(0, Relaxed);
    }
}

fn spend(account: &AtomicU64, bytes: u64) -> Result<()> {
    if account.fetch_add(bytes, Relaxed) + bytes > MAX_RESULT_BYTES as u64 {
        let limit = MAX_RESULT_BYTES >> 30;
        return Err(ParquetError::General(format!(
            "the pages of one row unpack to more than the limit of {limit} GiB"
        )));
    }
    Ok(())
}

/// What a page's header starts with.
#[derive(Clone, Copy, Default)]
struct Page {
    kind: u64,
    unpacked_bytes: u64,
    values: u64,
    /// How many of its first bytes are not compressed.
    level_bytes: u64,
}

impl Page {
    /// The header is a few numbers, and then a structure that starts with a few more.
    fn of(header: impl Read) -> Option<Self> {
        let mut bytes = BufReader::with_capacity(64, header).bytes().map_while(io::Result::ok);
        let mut numbers = || {
            let mut numbers = Vec::new();
            while bytes.next()? == NEXT_NUMBER && numbers.len() < 8 {
                let mut zigzag = 0;
                for shift in (0..).step_by(7) {
                    let byte = bytes.next().filter(|_| shift < 35)?;
                    zigzag |= u64::from(byte & 0x7f) << shift;
                    if byte < 0x80 {
                        break;
                    }
                }
                numbers.push(zigzag >> 1);
            }
            Some(numbers)
        };
        let (outer, inner) = (numbers()?, numbers()?);
        let (kind, unpacked_bytes, values) = (*outer.first()?, *outer.get(1)?, *inner.first()?);
        let level_bytes = if kind == DATA_V2 { inner.get(4)? + inner.get(5)? } else { 0 };
        [DATA, DICTIONARY, DATA_V2].contains(&kind).then_some(Self {
            kind,
            unpacked_bytes,
            values,
            level_bytes,
        })
    }
}

struct Progress {
    /// Where the next header is, unless it has been weighed.
    header_at: Option<u64>,
    page: Page,
    largest: u64,
}

pub(super) struct Pages {
    file: Arc<File>,
    budget: Arc<Budget>,
    is_repeated: bool,
    is_gzip: bool,
    progress: Mutex<Progress>,
}

impl Pages {
    pub(super) fn new(file: &Arc<File>, chunk: &ColumnChunkMetaData, budget: &Arc<Budget>) -> Result<Self> {
        let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        let end = start.checked_add(chunk.compressed_size()).filter(|end| start >= 0 && *end >= start);
        if end.is_none_or(|end| end.cast_unsigned() > file.len()) {
            return Err(ParquetError::General("a column lies outside the file".into()));
        }
        if let Compression::BROTLI(_) | Compression::LZO = chunk.compression() {
            return Err(ParquetError::General(
                "Brotli and LZO are not read; save it with Snappy or Zstandard".into(),
            ));
        }
        Ok(Self {
            file: file.clone(),
            budget: budget.clone(),
            is_repeated: chunk.column_descr().max_rep_level() > 0,
            is_gzip: matches!(chunk.compression(), Compression::GZIP(_)),
            progress: Progress { header_at: Some(start.cast_unsigned()), page: Page::default(), largest: 0 }
                .into(),
        })
    }
}

impl Length for Pages {
    fn len(&self) -> u64 {
        self.file.len()
    }
}

impl ChunkReader for Pages {
    type T = BufReader<File>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        if progress.header_at.take_if(|at| *at == start).is_some() {
            let page = Page::of(self.file.get_read(start)?);
            let page = page.ok_or_else(|| ParquetError::General("a page's header is damaged".into()))?;
            let is_unpacked = self.is_repeated || page.kind == DICTIONARY;
            let bytes = page.unpacked_bytes
                + page.values * if is_unpacked { UNPACKED_VALUE_BYTES } else { STREAMED_VALUE_BYTES };
            spend(&self.budget.of_row, bytes)?;
            if page.kind == DICTIONARY {
                spend(&self.budget.held, bytes)?;
            } else {
                spend(&self.budget.held, bytes.saturating_sub(progress.largest))?;
                progress.largest = progress.largest.max(bytes);
            }
            progress.page = page;
        }
        self.file.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        progress.header_at = Some(start + length as u64);
        let bytes = self.file.get_bytes(start, length)?;
        // The library inflates gzip to its end, whatever the header says. Other errors are for it to find.
        let Page { unpacked_bytes, level_bytes, .. } = progress.page;
        if let Some(packed) = bytes.get(level_bytes as usize..).filter(|_| self.is_gzip) {
            let inflated =
                io::copy(&mut MultiGzDecoder::new(packed).take(unpacked_bytes + 1), &mut io::sink());
            if inflated.is_ok_and(|inflated| inflated > unpacked_bytes) {
                return Err(ParquetError::General("a page unpacks to more than its header says".into()));
            }
        }
        Ok(bytes)
    }
}
