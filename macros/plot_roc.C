// Draws the ROC curves of a report that `toptag evaluate` wrote, as ROOT graphs to restyle.
//
//   root -l -b -q 'plot_roc.C("report", "roc.pdf")'
//
// `signal` is "contained" or "matched". An output ending in .root or .C keeps the canvas editable.
#include <TAxis.h>
#include <TCanvas.h>
#include <TGraphAsymmErrors.h>
#include <TLegend.h>
#include <TMultiGraph.h>
#include <TSystem.h>

#include <ROOT/RCsvDS.hxx>
#include <ROOT/RDataFrame.hxx>
#include <map>
#include <toptag/macros.hpp>

int plot_roc(const char* report, const char* output, const char* signal = "contained") {
  return toptag::exit_status([&] {
    const std::string table = std::string(report) + "/roc.csv";
    if (gSystem->AccessPathName(table.c_str())) {
      throw toptag::Error(std::string(report) +
                          ": not a report. Give a folder that 'toptag evaluate' wrote.");
    }
    TMultiGraph curves(
        "roc",
        (";Efficiency for " + std::string(signal) + " top jets;Background rejection").c_str());
    TLegend legend(0.55, 0.68, 0.88, 0.88);
    std::map<std::string, TGraphAsymmErrors*> graphs;
    const auto add_point = [&](const std::string& tagger, const std::string& kind,
                               double efficiency, double value, double low, double high) {
      if (kind != signal) return;
      TGraphAsymmErrors*& graph = graphs[tagger];
      if (!graph) {
        const int colour = kP10Blue + (graphs.size() - 1) % 10;
        curves.Add(graph = new TGraphAsymmErrors);
        graph->SetLineColor(colour);
        graph->SetLineWidth(2);
        graph->SetFillColorAlpha(colour, 0.2);
        legend.AddEntry(graph, tagger.c_str(), "lf");
      }
      graph->AddPoint(efficiency, value);
      graph->SetPointError(graph->GetN() - 1, 0, 0, value - low, high - value);
    };
    ROOT::RDF::FromCSV(table, true, ',', -1, {{"tagger", 'T'}})
        .Foreach(add_point, {"tagger", "signal", "efficiency", "rejection", "low", "high"});
    if (graphs.empty())
      throw toptag::Error(table + ": it has no curve for the signal " + std::string(signal) + ".");
    for (auto& [tagger, graph] : graphs) graph->Sort();

    TCanvas canvas("toptag_roc", "", 700, 600);
    canvas.SetLogy();
    canvas.SetTicks();
    curves.Draw("A L 3");
    legend.SetBorderSize(0);
    legend.SetTextSize(0.03);
    legend.SetY1(0.88 - 0.04 * graphs.size());
    legend.Draw();
    toptag::write_whole(output, [&](const std::string& path) { canvas.SaveAs(path.c_str()); });
    std::cout << "Wrote " << output << std::endl;
  });
}
