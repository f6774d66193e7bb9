//! Wavefront OBJ and its material libraries.

mod materials;
mod statements;
mod write;

use std::ops::Range;

use rayon::prelude::*;
use shapeprint_mesh::{Colouring, Mesh};

use self::statements::Statements;
pub(crate) use self::{materials::side_files, write::write};
use crate::{
    colour,
    context::Context,
    error::{Fault, Parsed, quoted},
    text::{self, Cursor},
};

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let text = text::decode(bytes);
    let file = parse(&text)?;
    let vertices = file.positions.len();
    if let (index, at) = file.highest_index
        && index > vertices as u64
    {
        return Err(Cursor::new(&text, at).locate(Fault::index_out_of_range(index, vertices)));
    }
    if let Some(at) = file.free_form {
        let fault = Cursor::new(&text, at).fault("free-form surfaces are not supported");
        if file.faces.len() == 0 {
            return Err(fault);
        }
        context.warn(fault);
    }
    if let Some(word) = file.unknown {
        context.warn(format_args!("unknown statement {} ignored", quoted(word)));
    }
    let materials = materials::resolve(&file, context);
    let painted = file.colours.finish(vertices).map(Colouring::Vertex);
    file.faces.finish(file.positions, colour::richest(painted, materials))
}

/// Parses pieces of a large file side by side. A piece that depends on those before it, or has a
/// fault, is parsed again in its turn, so the result does not depend on the cuts.
fn parse(text: &[u8]) -> Parsed<Statements<'_>> {
    let alone = |range| {
        let mut statements = Statements::default();
        statements.parse(text, range).map(|()| statements)
    };
    if !text::is_worth_sharing(text) {
        return alone(0..text.len());
    }
    let ranges = cut_between_statements(text, rayon::current_num_threads());
    let mut pieces = ranges.par_iter().cloned().map(alone).collect::<Vec<_>>();
    let mut whole = pieces.remove(0)?;
    for (piece, range) in pieces.into_iter().zip(&ranges[1..]) {
        match piece {
            Ok(piece) if !piece.has_relative_indices => whole.append(piece),
            _ => whole.parse(text, range.clone())?,
        }
    }
    Ok(whole)
}

fn cut_between_statements(text: &[u8], pieces: usize) -> Vec<Range<usize>> {
    let cut_after = |from: usize| {
        let ends_statement = |&at: &usize| {
            let last = text[..at].iter().rfind(|byte| !b" \t\r\x0c".contains(byte));
            last != Some(&b'\\')
        };
        let mut line_ends = memchr::memchr_iter(b'\n', &text[from..]).map(|at| from + at);
        line_ends.find(ends_statement).map_or(text.len(), |at| at + 1)
    };
    let inner = (1..pieces).map(|piece| cut_after(text.len() / pieces * piece));
    let cuts: Vec<_> = [0].into_iter().chain(inner).chain([text.len()]).collect();
    cuts.windows(2).map(|ends| ends[0]..ends[1]).collect()
}
