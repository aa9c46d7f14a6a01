// The Hardness tab: a run's episodes, the user's own data, adapting, and the protocol's results.

import { ViewsTab } from "../tab.js";
import { AdaptView } from "./adapt.js";
import { EpisodesView } from "./episodes.js";
import { ResultsView } from "./results.js";
import { ScoreView } from "./score.js";

const PURPOSE =
  "Choose “Score my data” to find the sentences that are most likely mislabelled, or “Adapt” to teach a new type from a few. " +
  "The first view, “Episodes”, shows how the model “few-shot”, which scores them, was trained.";

export function mount(root, gradio) {
  const views = {
    Episodes: EpisodesView,
    "Score my data": ScoreView,
    Adapt: AdaptView,
    Results: ResultsView,
  };
  return new ViewsTab(root, gradio, views, PURPOSE);
}
