//! Git's deltas, as gitformat-pack(5) describes them. gix keeps its own decoder private.

use super::BUDGET;

/// What `delta` makes of `base`, unless it is damaged.
pub fn apply(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let (base_size, result_size) = (size(&mut delta)?, size(&mut delta)?);
    if base_size != base.len() || result_size > BUDGET {
        return None;
    }
    let mut result = Vec::with_capacity(result_size);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = match instruction {
            0 => return None,
            1..0x80 => delta.split_off(..usize::from(instruction))?,
            0x80.. => {
                let start = sparse(&mut delta, instruction & 0xf)?;
                let length = sparse(&mut delta, (instruction >> 4) & 0x7)?;
                base.get(start..)?.get(..if length == 0 { 0x10000 } else { length })?
            }
        };
        if piece.len() > result_size - result.len() {
            return None;
        }
        result.extend_from_slice(piece);
    }
    (result.len() == result_size).then_some(result)
}

/// Seven bits to a byte, the lowest first.
fn size(delta: &mut &[u8]) -> Option<usize> {
    let mut size = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = delta.split_off_first()?;
        size |= usize::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(size);
        }
    }
    None
}

/// A number of which only the bytes marked in `present` are stored.
fn sparse(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut stored = (0..4).filter(|byte| present & (1 << byte) != 0);
    stored.try_fold(0, |number, byte| Some(number | usize::from(*delta.split_off_first()?) << (8 * byte)))
}
