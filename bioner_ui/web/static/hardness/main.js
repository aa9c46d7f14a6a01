// The Hardness tab: a run's episodes, the user's own data, adapting, and the protocol's results.

import { ViewsTab } from "../tab.js";
import { AdaptView } from "./adapt.js";
import { EpisodesView } from "./episodes.js";
import { ResultsView } from "./results.js";
import { ScoreView } from "./score.js";

export function mount(root, gradio) {
  return new ViewsTab(root, gradio, {
    Episodes: EpisodesView,
    "Score my data": ScoreView,
    Adapt: AdaptView,
    Results: ResultsView,
  });
}
