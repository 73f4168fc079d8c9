// All of toptag's C++ interface but that for RDataFrame, which is in toptag/dataframe.hpp.
#pragma once

#include "toptag/error.hpp"
#include "toptag/extract.hpp"
#include "toptag/network_inputs.hpp"
#include "toptag/tag.hpp"
#include "toptag/tagger.hpp"
