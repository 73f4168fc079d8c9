// Which branch and bit of a file are its b-tag.
#pragma once

#include "delphes/delphes_file.hpp"
#include "toptag/jet_definition.hpp"

namespace toptag {

/// Fills in what `asked` leaves open. It goes by the branches alone, so that all files of one card
/// are treated alike. Throws, without naming a file, where they leave a doubt.
BTagSource choose_btag(const BTagSource& asked, const Contents& contents);

/// The same for a file, whose events can only refuse the choice. Errors name the file.
BTagSource choose_btag(const BTagSource& asked, const DelphesFile& file);

}  // namespace toptag
