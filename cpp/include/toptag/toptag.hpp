// All of toptag's C++ interface but toptag/dataframe.hpp and toptag/macros.hpp.
#ifndef TOPTAG_TOPTAG_HPP
#define TOPTAG_TOPTAG_HPP

#include "toptag/clusters.hpp"
#include "toptag/error.hpp"
#include "toptag/extract.hpp"
#include "toptag/network_inputs.hpp"
#include "toptag/tag.hpp"
#include "toptag/tag_counts.hpp"
#include "toptag/tagger.hpp"

#endif
