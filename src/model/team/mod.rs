//! The files that describe a team.
