//! Exact odds, simulation, best play and audits for a game's rules.
