//! Simulation, sweeps, build search and strategy search.
