//! The three versions of something that is being merged, and the record of a clash.

/// What both sides started from, if they share a start, and what each made of it.
#[derive(Clone, Copy)]
pub struct Sides<T> {
    pub base: Option<T>,
    /// The side that prevails where both changed the same thing.
    pub winner: T,
    pub other: T,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: self.base.map(&mut change), winner: change(self.winner), other: change(self.other) }
    }

    /// Converts all three. A base that cannot be converted counts as none.
    pub fn try_map<U>(self, mut change: impl FnMut(T) -> Option<U>) -> Option<Sides<U>> {
        Some(Sides {
            base: self.base.and_then(&mut change),
            winner: change(self.winner)?,
            other: change(self.other)?,
        })
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides { base: self.base.as_ref(), winner: &self.winner, other: &self.other }
    }
}

impl<T: PartialEq + Copy> Sides<T> {
    /// The result, when the sides agree or only one of them changed anything.
    pub fn undisputed(self) -> Option<T> {
        if self.winner == self.other || self.base == Some(self.other) {
            Some(self.winner)
        } else if self.base == Some(self.winner) {
            Some(self.other)
        } else {
            None
        }
    }
}

/// Notes whether a merge left out anything that the other side wrote.
#[derive(Default)]
pub struct Clash {
    happened: bool,
}

impl Clash {
    /// The undisputed result, or else the winner's version, which is a clash.
    pub fn decide<T: PartialEq + Copy>(&mut self, sides: Sides<T>) -> T {
        sides.undisputed().unwrap_or_else(|| {
            self.record();
            sides.winner
        })
    }

    pub fn record(&mut self) {
        self.happened = true;
    }

    pub fn happened(&self) -> bool {
        self.happened
    }
}
