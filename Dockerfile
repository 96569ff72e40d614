FROM node:26-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# The image is for a model server, so the built-in engine, 790 MB of optional packages, is left out.
RUN npm run build && npm prune --omit=dev --omit=optional --ignore-scripts

FROM node:26-trixie-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/configs configs
COPY --from=build /app/adapters adapters
COPY --from=build /app/migrations migrations
COPY --from=build /app/exemplars exemplars
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/firstlight
USER node
WORKDIR /home/node
EXPOSE 4180
ENTRYPOINT ["firstlight"]
CMD ["run"]
