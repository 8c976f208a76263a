export const WorldMap = Vue.extend({ render: (h) => h("div") });
