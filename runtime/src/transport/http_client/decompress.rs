//! Expands a compressed body piece by piece, holding nothing back.

use std::io::{self, Write};

use bytes::{Buf, Bytes};
use flate2::write::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};

pub(super) enum Decoder {
    Gzip(MultiGzDecoder<Vec<u8>>),
    /// HTTP's `deflate`, until its first byte tells which of the next two it is.
    Deflate,
    Zlib(ZlibDecoder<Vec<u8>>),
    /// What some servers send under that name.
    Raw(DeflateDecoder<Vec<u8>>),
}

impl Decoder {
    /// The decoder for a `Content-Encoding` in lower case, if it names one of ours.
    pub(super) fn of(coding: &str) -> Option<Self> {
        match coding {
            "gzip" | "x-gzip" => Some(Self::Gzip(MultiGzDecoder::new(Vec::new()))),
            "deflate" => Some(Self::Deflate),
            _ => None,
        }
    }

    /// Expands the start of `input`, which is not empty, to some tens of kilobytes at most.
    pub(super) fn expand(&mut self, input: &mut Bytes) -> io::Result<Bytes> {
        let output = match self {
            Self::Gzip(decoder) => feed(decoder, input)?.get_mut(),
            Self::Zlib(decoder) => feed(decoder, input)?.get_mut(),
            Self::Raw(decoder) => feed(decoder, input)?.get_mut(),
            Self::Deflate => {
                // zlib's header has the method 8 in these bits, and no raw block starts so.
                *self = match input[0] & 0x0f {
                    8 => Self::Zlib(ZlibDecoder::new(Vec::new())),
                    _ => Self::Raw(DeflateDecoder::new(Vec::new())),
                };
                return self.expand(input);
            }
        };
        Ok(std::mem::take(output).into())
    }

    /// Fails if a gzip body ended early, or does not match its checksum.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        match self {
            Self::Gzip(decoder) => decoder.try_finish(),
            _ => Ok(()),
        }
    }
}

fn feed<'a, W: Write>(decoder: &'a mut W, input: &mut Bytes) -> io::Result<&'a mut W> {
    match decoder.write(input)? {
        0 => return Err(io::Error::other("there is more after its end")),
        taken => input.advance(taken),
    }
    decoder.flush()?;
    Ok(decoder)
}
