//! Monte Carlo simulation, sweeps, build search and strategy search.
//!
//! Run `i` draws its random numbers from the seed and `i` alone. Builds and strategies are compared on the same runs,
//! which is the method of common random numbers. Everything here gives the same answer with any number of threads.

mod balance;
mod batches;
mod counts;
mod dyadic;
mod improve;
mod moments;
mod moves;
mod optimize;
mod plan;
mod race;
mod sample;
mod score;
mod search_rng;
mod source;
mod space;
mod study;
mod sweep;
mod tally_columns;
mod totals;
mod trial;
mod weights;
mod work;
mod worths;

pub use balance::Balanced;
pub use batches::Batches;
pub use counts::Histogram;
pub use improve::{Found, SearchOptions};
pub use moments::Estimate;
pub use optimize::Optimum;
pub use plan::{Approach, Plan};
pub use sample::{Ending, Sample, Until};
pub use score::{Basis, Scored, difference};
pub use source::source;
pub use space::{Build, Dimension, Space};
pub use study::{Reload, Study};
pub use sweep::OnRow;
pub use totals::FailedRun;
pub use trial::{BACKEND, Trial};
pub use weights::{Weight, Weights};
pub use work::{Deliver, Partial, Task, Work, Workers};
