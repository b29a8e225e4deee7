// Who is whose child, and how large each subtree is. In flat arrays, as a tree may be huge.

export class Hierarchy {
  /** @type {TreeNode[]} */
  roots = [];
  sizes;
  #nodes;
  /** @type {Int32Array} each node's first child, or -1 */
  #first;
  /** @type {Int32Array} its next sibling */
  #next;

  /**
   * @param {TreeNode[]} nodes
   * @param {Set<number>} [kept] dropped rollouts are left out, but for these
   */
  constructor(nodes, kept) {
    this.#nodes = nodes;
    const [first, next, parents, order] = [0, 1, 2, 3].map(() =>
      new Int32Array(nodes.length).fill(-1),
    );
    [this.#first, this.#next] = [first, next];
    for (let id = nodes.length - 1; id >= 0; id--) {
      const { above: parent, status } = nodes[id];
      if (status === "discarded" && !kept?.has(id)) continue;
      if (parent === null) this.roots.push(nodes[id]);
      else {
        parents[id] = parent;
        next[id] = first[parent];
        first[parent] = id;
      }
    }
    this.roots.reverse();
    let end = 0;
    for (const { id } of this.roots) order[end++] = id;
    for (let i = 0; i < end; i++)
      for (let child = first[order[i]]; child >= 0; child = next[child]) order[end++] = child;
    this.sizes = new Uint32Array(nodes.length).fill(1);
    for (let i = end - 1; i >= this.roots.length; i--)
      this.sizes[parents[order[i]]] += this.sizes[order[i]];
  }

  /** @param {number} id */
  childrenOf(id) {
    const children = [];
    for (let child = this.#first[id]; child >= 0; child = this.#next[child])
      children.push(this.#nodes[child]);
    return children;
  }
}
