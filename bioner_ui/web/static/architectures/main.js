// The Architectures tab: a search and what it found, an editor, and a trained model to try.

import { stored } from "../api.js";
import { ViewsTab } from "../tab.js";
import { EditView } from "./edit.js";
import { SearchView } from "./search.js";
import { TryView } from "./try.js";

const PURPOSE =
  "A model that finds relations can be built in many ways, and a search finds one that suits your data. " +
  "See the search that chose the design of the model “chemprot”, change a design yourself, or try one on a sentence.";

export function mount(root, gradio) {
  const views = { Search: SearchView, Edit: EditView, "Try it": TryView };
  return new App(root, gradio, views, PURPOSE);
}

class App extends ViewsTab {
  async edit(architecture, use) {
    await this.show("Edit");
    this.views.Edit.load(architecture, use);
  }

  /** Opens the Train tab on a recipe, with some of its settings changed. */
  train(recipe, changes = {}) {
    stored.set("train-draft", { recipe, changes });
    const tabs = Array.from(document.querySelectorAll("[role=tab], .overflow-dropdown button"));
    tabs.findLast((tab) => tab.textContent.trim() === "Train").click();
  }
}
