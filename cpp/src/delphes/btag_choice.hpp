// Which branch and bit of a file are its b-tag.
#pragma once

#include "delphes/delphes_file.hpp"
#include "toptag/jet_definition.hpp"

namespace toptag {

/// Throws if the input lacks something that jets with this b-tag need. Where the b-tag is refused,
/// it is still asked, for the source "none", so that one error can name all that is wrong.
using InputCheck = std::function<void(const BTagSource&)>;

/// Fills in what `asked` leaves open. It goes by the branches alone, so that all files of one card
/// are treated alike. Throws, without naming a file, where they leave a doubt. The branch that it
/// returns may be missing, which is left to `missing_parts` to tell.
BTagSource choose_btag(const BTagSource& asked, const Contents& contents,
                       const InputCheck& check = {});

/// The same for a file, whose events can only refuse the choice. Errors name the file.
BTagSource choose_btag(const BTagSource& asked, const DelphesFile& file,
                       const InputCheck& check = {});

}  // namespace toptag
