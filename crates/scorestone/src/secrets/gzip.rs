//! What a gzip file holds, as one stream of limited length.

use std::io::{self, BufRead, Chain, Cursor, Read};

use flate2::bufread::GzDecoder;
use memchr::memmem;

use super::Redactor;
use super::packing::{Allowance, COST_OF_START, GZIP};
use crate::Unsearchable;

/// How much may follow the last member, besides zeros.
const LONGEST_TAIL: u64 = 1 << 20;

/// The contents of all members, since a secret may lie across two, and then any bytes that follow them. A file that
/// was cut short holds what can be unpacked of it.
pub(super) struct Members<'a, R> {
    state: State<R>,
    /// Counts the secrets in the members' names and comments. A file that is packed again has none of those.
    redactor: &'a Redactor,
    left: &'a Allowance,
}

enum State<R> {
    Between(R),
    /// The source comes after the bytes that were taken from it to recognise the member.
    Member(Box<GzDecoder<Chain<&'static [u8], R>>>),
    Tail(Cursor<Vec<u8>>),
}

impl<'a, R: BufRead> Members<'a, R> {
    pub(super) fn new(source: R, redactor: &'a Redactor, left: &'a Allowance) -> Self {
        Self { state: State::Between(source), redactor, left }
    }

    fn advance(&mut self) -> io::Result<()> {
        self.state = match std::mem::replace(&mut self.state, State::Tail(Cursor::default())) {
            State::Between(source) => self.next_member(source)?,
            State::Member(member) => {
                let header = member.header().ok_or(Unsearchable::Damaged)?;
                for text in [header.filename(), header.comment(), header.extra()].into_iter().flatten() {
                    self.redactor.bytes(text);
                }
                State::Between(member.into_inner().into_inner().1)
            }
            tail => tail,
        };
        Ok(())
    }

    fn next_member(&self, mut source: R) -> io::Result<State<R>> {
        while let zeros @ 1.. = source.fill_buf()?.iter().take_while(|byte| **byte == 0).count() {
            source.consume(zeros);
        }
        let mut tail = Vec::new();
        source.by_ref().take(GZIP.len() as u64).read_to_end(&mut tail)?;
        if tail == GZIP {
            self.left.spend(COST_OF_START)?;
            return Ok(State::Member(GzDecoder::new(GZIP.chain(source)).into()));
        }
        source.take(LONGEST_TAIL).read_to_end(&mut tail)?;
        if tail.len() as u64 > LONGEST_TAIL || memmem::find(&tail, GZIP).is_some() {
            return Err(Unsearchable::Damaged.into());
        }
        Ok(State::Tail(Cursor::new(tail)))
    }
}

impl<R: BufRead> Read for Members<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match &mut self.state {
                State::Tail(tail) => return tail.read(buffer),
                State::Between(_) => {}
                State::Member(member) => match member.read(buffer) {
                    Ok(0) if !buffer.is_empty() => {}
                    Ok(length) => return self.left.spend(length as u64).map(|()| length),
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {}
                    Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                        return Err(Unsearchable::Damaged.into());
                    }
                    Err(error) => return Err(error),
                },
            }
            self.advance()?;
        }
    }
}
