// Writes the fat jets of Delphes files to a jet file, as `toptag extract` does.
//
//   root -l -b -q 'extract.C("ttbar_*.root", "top", 550, 650, "top.root")'
#include <toptag/macros.hpp>

int extract(const char* events, const char* label, double pt_min, double pt_max, const char* output,
            double radius = toptag::JetDefinition{}.radius, bool leading = false, double xsec = 0,
            unsigned threads = 0) {
  return toptag::exit_status([&] {
    toptag::ExtractSettings settings{label, pt_min, pt_max, radius, leading};
    if (xsec != 0) settings.xsec = xsec;
    toptag::extract({events}, settings, output, {threads});
    std::cout << "Wrote " << output << ". 'toptag info' shows its cut flow." << std::endl;
  });
}
